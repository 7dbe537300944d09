import json
import shutil
import subprocess
import sys

import pytest

import hiero

ODD_LINES = ["", " \u3000", "[0001] ||| <s> </s> <unk> [X,1]", "电机\r转轴\u2028弹簧", "\ufeff阀门", "\x00", "XqZ😀"]


def test_the_demo_translates_unseen_sentences_well(run_hiero, demo):
    assert not set(demo["test.zh"]) & set(demo["train.zh"])
    translations = run_hiero("demo").stdout.split("\n")[1:-2:3]
    assert hiero.score([translations], [demo["test.en"]], metrics=["bleu"])[0][0].value > 80


def test_line_n_answers_line_n_at_any_thread_count(run_hiero, demo, demo_model):
    lines = [*ODD_LINES, *demo["train.zh"][::5], "".join(demo["train.zh"][:60]), ""]
    expected = hiero.Translator(demo_model, threads=1).translate(lines)
    assert expected[:2] == ["", ""] and "XqZ" in expected[6]
    output = run_hiero("translate", demo_model, "--threads", 4, stdin="".join(f"{line}\r\n" for line in lines)).stdout
    assert output.split("\n") == [*expected, ""]


def test_a_string_keeps_its_lines(demo, demo_model):
    translator = hiero.Translator(demo_model)
    first, second = translator.translate(iter(demo["test.zh"][:2]))
    assert translator.translate("{}\n\n{}\n".format(*demo["test.zh"])) == f"{first}\n\n{second}\n"
    with pytest.raises(TypeError):
        translator.translate([b"bytes"])


@pytest.mark.parametrize("threads", ["1", "2"])
def test_a_line_on_a_pipe_is_answered_before_the_next_is_sent(threads, demo, demo_model):
    command = [sys.executable, "-m", "hiero", "translate", demo_model, "--threads", threads]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        for line in demo["test.zh"][:2]:
            process.stdin.write(f"{line}\n".encode())
            assert process.stdout.readline().decode() == hiero.Translator(demo_model).translate(line) + "\n"
    assert process.returncode == 0


@pytest.mark.parametrize("language", ["zh", "ja"])
def test_each_hard_input_gives_exactly_one_line(language, shared_data, run_hiero, demo_model, tmp_path):
    model = demo_model
    if language == "ja":
        model = tmp_path / "model"
        hiero.train("ja", "en", (["弁が開く。", "ポンプが止まる。"], ["The valve opens.", "The pump stops."]), model)
    rows = (shared_data / "hard-input" / f"{language}.jsonl").read_bytes().splitlines()
    texts = [json.loads(row)["text"] for row in rows]
    lines = run_hiero("translate", model, stdin="".join(f"{text}\n" for text in texts)).stdout.splitlines()
    assert len(lines) == len(texts)
    assert not any(line for line, text in zip(lines, texts, strict=True) if not text.strip())


@pytest.mark.parametrize("name", ["model.json", "index.bin", "lm.bin"])
def test_a_truncated_file_is_named(name, demo_model, tmp_path):
    path = shutil.copytree(demo_model, tmp_path / "model") / name
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(hiero.InputError, match=f"{name}: the file is damaged"):
        hiero.Translator(path.parent)


def test_public_names_load_only_when_used():
    script = "import sys, hiero; assert 'numpy' not in sys.modules; [getattr(hiero, name) for name in hiero.__all__]"
    subprocess.run([sys.executable, "-c", script], check=True)
