"""Time every command and every public Python name, each in a new process, on a tiny input and on a large one.

    python benchmarks/commands.py --work /tmp/work [--page docs/speed.md] [--scale 4] [ROW ...]

A ROW chooses the rows whose names start with it. What they need is made first, and is kept in the work folder.
"""

import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path
from typing import NamedTuple

from command_inputs import LANGUAGES, write_inputs
from measure import HIERO, Cost, argument_parser, measure, print_table

import hiero
from hiero.cli.main import COMMANDS


class Row(NamedTuple):
    name: str
    large: str  # what the large input is; empty if the row takes none
    code: str  # the command's arguments, or Python. {s} and {t} are the languages, and $FILE is a file's first line.

    @property
    def is_python(self) -> bool:
        return self.name.startswith("hiero.")


PAIRS, LINES, GRAMMAR = "4,000 pairs", "200 lines", "the grammar"
KYOTO, HANSARDS = "100,000 lines of Kyoto", "30,000 pairs of Hansards"
ONE, SYSTEMS = "--threads 1", "test/a test/b test/c test/d"
SEARCH = f"-g grammar.bin --lm tokens.lm -w weights {ONE}"
TRANSLATOR = "hiero.Translator('model', threads=1)"
PRELUDE = "import hiero\ndef lines(name): return open(name, encoding='utf-8').read().splitlines()\n"
CLIENT = """
import http.client, json, re, subprocess, sys
command = [sys.executable, '-m', 'hiero', 'serve', 'model', '--port', '0', '--threads', '1']
with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
    try:
        connection = http.client.HTTPConnection(re.search('http://(.+?)/', server.stderr.readline())[1])
        for line in lines('input'):
            body = json.dumps(dict(q=line, source='{s}', target='{t}'))
            connection.request('POST', '/translate', body, dict([('Content-Type', 'application/json')]))
            assert 'translatedText' in json.load(connection.getresponse())
    finally:
        server.terminate()
"""

ROWS = [
    Row("--help", "", "--help"),
    Row("demo", "", f"demo {ONE}"),
    Row("train", PAIRS, f"train -s {{s}} -t {{t}} --corpus train.s train.t --dev dev.s dev.t {ONE} -o model"),
    Row("tune", "60 pairs", f"tune model --dev dev.s dev.t {ONE} -o tuned"),
    Row("translate", LINES, f"translate model input {ONE}"),
    Row("translate, long line", "their words as one line, unpunctuated", f"translate model long {ONE}"),
    Row("translate, short lines", "10,000 lines of one word", f"translate model short {ONE}"),
    Row("translate --glossary", "200 lines, 50,000 terms", f"translate model input --glossary terms.tsv {ONE}"),
    Row("translate, DOCX", LINES, f"translate model patent.docx {ONE} -o out.docx"),
    Row("translate, XLIFF", LINES, f"translate model job.xlf {ONE} -o out.xlf"),
    Row("translate, patent XML", LINES, f"translate model patent.xml {ONE} -o out.xml"),
    Row("translate, folder", "200 files of one line", f"translate model cases {ONE} -o cases.out"),
    Row("update", "1,000 pairs", "update model --corpus edits.s edits.t"),
    Row("export", "the model", f"export model {ONE} -o exported"),
    Row("explain", "the longest of the 200 lines", "explain model $sentence"),
    Row("serve", "200 requests, with the client", CLIENT),
    Row("score", "500 lines", "score test/a --ref test/ref"),
    Row("score, four systems", "500 lines each, BLEU", f"score {SYSTEMS} --ref test/ref -m bleu"),
    Row("tokenize, source", "4,000 lines", "tokenize -l {s} train.s -o tokens.s"),
    Row("tokenize, target", "4,000 lines", "tokenize -l {t} train.t -o tokens.t"),
    Row("tokenize, input", LINES, "tokenize -l {s} input -o tokens.input"),
    Row("tokenize, Japanese", "10,000 lines", "tokenize -l ja japanese"),
    Row("unk train", "3,000 lines of patent abstracts", "unk train --raw chinese -o unk.bin"),
    Row("unk list", "the same", "unk list unk.bin chinese"),
    Row("unk examples", "10,000 lines of news", "unk examples segmented -o examples"),
    Row("unk score", "their candidates", "unk score unk.bin examples"),
    Row("align", HANSARDS, f"align hansards.en hansards.fr {ONE} -o hansards.links"),
    Row("align --model itg", PAIRS, f"align tokens.s tokens.t --model itg {ONE} -o links"),
    Row("links score", HANSARDS, "links score hansards.links hansards.links"),
    Row("links draw", "one of those pairs", "links draw hansards.en hansards.fr hansards.links"),
    Row("links symmetrise", HANSARDS, "links symmetrise hansards.links hansards.links"),
    Row("extract", PAIRS, f"extract tokens.s tokens.t links {ONE} -o grammar.txt"),
    Row("grammar pack", GRAMMAR, f"grammar pack grammar.txt {ONE} -o grammar.bin"),
    Row("grammar stats", GRAMMAR, "grammar stats grammar.bin"),
    Row("grammar check", GRAMMAR, "grammar check grammar.bin"),
    Row("grammar lookup", "the model, a long phrase", "grammar lookup model $sentence --within"),
    Row("grammar filter", "the grammar, 200 lines", f"grammar filter grammar.bin tokens.input {ONE} -o filtered.txt"),
    Row("grammar prune", GRAMMAR, f"grammar prune grammar.bin --top 1 --by EgivenF --packed {ONE} -o pruned.bin"),
    Row("grammar diff", "the grammar and its pruned copy", "grammar diff grammar.bin pruned.bin"),
    Row("grammar convert", GRAMMAR, f"grammar convert grammar.bin --to moses {ONE}"),
    Row("lm build", KYOTO, f"lm build text {ONE} -o text.lm"),
    Row("lm build, target", "4,000 lines", f"lm build tokens.t {ONE} -o tokens.lm"),
    Row("lm unpack", "that model", f"lm unpack text.lm {ONE} -o text.arpa"),
    Row("lm pack", "that model", "lm pack text.arpa -o packed.lm"),
    Row("lm check", "that model", "lm check text.lm"),
    Row("lm score", KYOTO, "lm score text.lm text"),
    Row("decode", LINES, f"decode {SEARCH} tokens.input"),
    Row("decode --nbest 100", LINES, f"decode {SEARCH} tokens.input --nbest 100 -o lists"),
    Row("convert nbest", "those lists", "convert nbest lists --to moses"),
    Row("convert weights", "", "convert weights weights --to moses"),
    Row("convert system", GRAMMAR, "convert system -g grammar.bin --lm tokens.lm -w weights --to moses -o moses"),
    Row("combine tune", "4 systems, 100 lines", f"combine tune tune/a tune/b tune/c tune/d -r tune/ref {ONE} -o mix"),
    Row("combine run", "4 systems, 500 lines", f"combine run mix {SYSTEMS} {ONE}"),
    Row("combine show", "one of those lines", f"combine show mix {SYSTEMS} --line 5 {ONE}"),
    Row(
        "hiero.train",
        PAIRS,
        "hiero.train('{s}', '{t}', ('train.s', 'train.t'), output='trained', dev=('dev.s', 'dev.t'), threads=1)",
    ),
    Row("hiero.retune", "60 pairs", "hiero.retune('model', ('dev.s', 'dev.t'), output='retuned', threads=1)"),
    Row("hiero.Translator", LINES, f"{TRANSLATOR}.translate(lines('input'))"),
    Row("hiero.explain", "the longest of them", f"str(hiero.explain({TRANSLATOR}, *lines('sentence')))"),
    Row(
        "hiero.translate_document, hiero.write_report",
        "200 lines of DOCX",
        f"hiero.write_report([hiero.translate_document({TRANSLATOR}, 'patent.docx', 'out.docx')], 'report.html')",
    ),
    Row("hiero.translate_folder", "200 files", f"hiero.translate_folder({TRANSLATOR}, 'cases', output='cases.out')"),
    Row("hiero.export", "the model", "hiero.export('model', output='exported', threads=1)"),
    Row("hiero.score", "500 lines", "hiero.score([lines('test/a')], [lines('test/ref')], 'en')"),
    Row(
        "hiero.TextPipeline",
        "reading 4,000 lines",
        "list(map(hiero.TextPipeline.load('model' + '/text').read, lines('train.s')))",
    ),
    Row(
        "hiero.CorpusIndex",
        "loading, and every pair",
        "index = hiero.CorpusIndex.load('model' + '/index.bin'); list(map(index.pair, range(len(index))))",
    ),
    Row("hiero.load_grammar", "the grammar as text", "hiero.load_grammar('grammar.txt')"),
    Row("hiero.load_language_model", "the language model as ARPA", "hiero.load_language_model('text.arpa')"),
    Row(
        "hiero.LanguageModel",
        "100,000 lines, one by one",
        "model = hiero.LanguageModel.load('text.lm'); [model.score(line.split()) for line in lines('text')]",
    ),
    Row(
        "hiero.Decoder",
        LINES,
        "weights = dict((name, float(value)) for name, value in map(str.split, lines('weights')))\n"
        "models = [hiero.load_grammar('grammar.bin')], [hiero.load_language_model('tokens.lm')]\n"
        "list(map(hiero.Decoder(*models, weights).translate, map(str.split, lines('tokens.input'))))",
    ),
    Row(
        "hiero.Combiner",
        "4 systems, 500 lines",
        "hiero.Combiner.load('mix').combine(dict((name, lines('test/' + name)) for name in 'abcd'), threads=1)",
    ),
    Row(
        "hiero.Quality, hiero.TextOptions, hiero.TuningOptions, hiero.ForcedAlignment, hiero.HieroError, "
        "hiero.InputError",
        "",
        "hiero.Quality(), hiero.TextOptions(), hiero.TuningOptions(), hiero.ForcedAlignment, hiero.InputError",
    ),
]
_OUTPUT = re.compile(r"(?:-o |output=')([\w.]+)")
_MAKERS = {found[1]: row for row in reversed(ROWS) if (found := _OUTPUT.search(row.code))}


def run(row: Row, folder: Path) -> Cost:
    """Make what the row needs, remove what it made before, and run it."""
    source, target = LANGUAGES[folder.name]
    code, output = row.code.format(s=source, t=target), "".join(_OUTPUT.findall(row.code))
    is_script = row.is_python or row.code is CLIENT
    for name in re.findall(r"'([\w.]+)'", code) if is_script else code.split()[1:]:
        if name in _MAKERS and name != output and not (folder / name).exists():
            run(_MAKERS[name], folder)
    for suffix in ("", ".work") if output else ():
        shutil.rmtree(folder / f"{output}{suffix}", ignore_errors=True)
    if is_script:
        return measure([sys.executable, "-c", PRELUDE + code], cwd=folder)
    words = [(folder / word[1:]).read_text("utf-8").strip() if word[0] == "$" else word for word in shlex.split(code)]
    cost = measure([*HIERO, *words], cwd=folder)
    if row.name == "update":  # the other rows want the model as it was trained
        measure([*HIERO, "update", "model", "--undo"], cwd=folder)
    return cost


def results(rows: list[Row], tiny: Path, large: Path) -> Iterator[list[str]]:
    for row in rows:
        start, whole = run(row, tiny), run(row, large) if row.large else None
        figures = [f"{whole.cpu_seconds:.1f}", f"{whole.peak_megabytes:,.0f}"] if whole else ["", ""]
        yield [row.name, f"{start.cpu_seconds:.2f}", *figures, row.large]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the size of the large inputs")
    parser.add_argument("--page", type=Path, help="put the table in the place of this page's first one")
    arguments = parser.parse_args()
    timed = {word for row in ROWS for word in re.split("[ ,]", row.name)}
    if untimed := {*COMMANDS, *(f"hiero.{name}" for name in hiero.__all__)} - timed:
        sys.exit(f"Add a row for {', '.join(sorted(untimed))}.")
    folders = [arguments.work.resolve() / f"commands-{arguments.scale:g}" / size for size in LANGUAGES]
    with ProcessPoolExecutor(1) as aside:  # a command's peak memory starts at that of its parent
        list(aside.map(partial(write_inputs, data=arguments.data, scale=arguments.scale), folders))
    chosen = [row for row in ROWS if row.name.startswith(tuple(arguments.rows or [""]))]
    header, rows = ("", "tiny, CPU s", "large, CPU s", "large, MB", "the large input"), results(chosen, *folders)
    if arguments.page is None:
        print_table(header, rows)
        return
    with redirect_stdout(StringIO()) as table:
        print_table(header, rows)
    page = re.sub(r"(?m)(^\|.*\n)+", lambda _: table.getvalue(), arguments.page.read_text("utf-8"), count=1)
    arguments.page.write_text(page, "utf-8")


if __name__ == "__main__":
    main()
