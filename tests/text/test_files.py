import gzip
import os
from pathlib import Path

import pytest

from hiero.core.errors import HieroError, InputError
from hiero.text.files import open_output, read_lines, refuse_overwriting


@pytest.mark.parametrize(
    ("data", "encoding", "lines"),
    [
        ("\ufeff阀\r\n\r\n泵".encode(), "utf-8", ["阀", "", "泵"]),
        ("a\rb\u2028c\x85d\n".encode(), "utf-8", ["a\rb\u2028c\x85d"]),
        ("a\n\ufeffb\n".encode(), "utf-8", ["a", "b"]),
        ("阀\r\n泵\r\n".encode("utf-16"), "utf-16", ["阀", "泵"]),
        ("阀\n".encode("gb18030"), "gb18030", ["阀"]),
        ("\ufeff".encode(), "utf-8", []),
        (("阀" * 400_000 + "\r\n").encode() * 2, "utf-8", ["阀" * 400_000] * 2),
    ],
    ids=["windows", "only-lf-ends-a-line", "inner-bom", "utf-16", "gb18030", "empty", "across-blocks"],
)
def test_lines_as_users_save_them(tmp_path, data, encoding, lines):
    (tmp_path / "text").write_bytes(data)
    assert list(read_lines(tmp_path / "text", encoding)) == lines


def test_errors_name_the_file_the_line_and_the_remedy(tmp_path):
    (tmp_path / "text").write_bytes(b"ok\n" * 500_000 + "阀\n".encode("gb18030"))
    with pytest.raises(InputError, match=r"text:500001: .*--encoding"):
        list(read_lines(tmp_path / "text"))
    (tmp_path / "cut.gz").write_bytes(gzip.compress(b"ok\n" * 1000)[:-9])
    with pytest.raises(InputError, match=r"cut.gz: .*whole"):
        list(read_lines(tmp_path / "cut.gz"))
    with pytest.raises(InputError, match="no such file"):
        list(read_lines(tmp_path / "absent"))
    with pytest.raises(HieroError, match="Unknown encoding"):
        list(read_lines(tmp_path / "text", "hex"))


@pytest.mark.parametrize("suffix", ["", ".gz", ".xz", ".bz2", ".zst"])
def test_output_is_compressed_by_its_name(tmp_path, suffix):
    path = tmp_path / f"out{suffix}"
    with open_output(path) as file:
        file.write(b"valve\n" * 99)
    assert list(read_lines(path)) == ["valve"] * 99
    assert (path.stat().st_size < 6 * 99) == bool(suffix)


def test_a_failed_run_leaves_the_old_output(tmp_path):
    (tmp_path / "out").write_text("old")
    with pytest.raises(KeyError), open_output(tmp_path / "out") as file:
        file.write(b"new")
        raise KeyError
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "old")]


@pytest.mark.parametrize(
    ("encoding", "invalid"), [("utf-8", b"\xff"), ("gb18030", b"\xff\xff"), ("utf-16-be", b"\xdc\x00")]
)
@pytest.mark.parametrize("after", ["", "\n阀\n"])
def test_the_lines_before_invalid_text_are_read(tmp_path, encoding, invalid, after):
    (tmp_path / "text").write_bytes("阀\n泵\n泵".encode(encoding) + invalid + after.encode(encoding))
    lines = read_lines(tmp_path / "text", encoding)
    assert [next(lines), next(lines)] == ["阀", "泵"]
    with pytest.raises(InputError, match=f"text:3: this is not {encoding}"):
        list(lines)


def test_a_named_pipe_is_read_as_it_is_written(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with (tmp_path / "pipe").open("r+b", buffering=0) as pipe:
        pipe.write(b"valve\n")
        assert next(read_lines(tmp_path / "pipe")) == "valve"


@pytest.mark.parametrize("name", ["-", "/dev/stdout"])
def test_standard_output_by_name(tmp_path, monkeypatch, capfd, name):
    monkeypatch.chdir(tmp_path)
    with open_output(Path(name)) as file:
        file.write(b"valve")
    assert (capfd.readouterr().out, list(tmp_path.iterdir())) == ("valve", [])


def test_a_replaced_file_keeps_its_permissions_and_may_have_the_longest_name(tmp_path):
    (path := tmp_path / ("a" * 255)).touch(0o600)
    with open_output(path) as file:
        file.write(b"new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def test_an_input_is_not_overwritten_under_another_name(tmp_path):
    (tmp_path / "text").touch()
    (tmp_path / "link").symlink_to("text")
    refuse_overwriting(tmp_path / "text", None, "-", tmp_path / "absent")
    with pytest.raises(InputError, match="would replace an input"):
        refuse_overwriting(tmp_path / "link", tmp_path / "text")
