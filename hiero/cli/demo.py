"""`hiero demo`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from hiero.cli.options import Threads
from hiero.cli.progress import stage_progress


def command(
    output: Annotated[Path | None, typer.Option("-o", "--output", help="Keep the model in this folder.")] = None,
    threads: Threads = None,
) -> None:
    """Train on a small Chinese-English corpus, and translate sentences that are not in it."""
    from importlib.resources import files
    from tempfile import TemporaryDirectory

    from hiero import Translator, score, train
    from hiero.text.files import open_output, read_lines

    corpus = Path(str(files("grammars"))) / "demo"
    sources, references = (list(read_lines(corpus / name)) for name in ("test.zh", "test.en"))
    print(f"Training on the model-written, patent-style sentences in {corpus}", file=sys.stderr)
    with TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        model = output or Path(temporary) / "model"
        sides = corpus / "train.zh", corpus / "train.en"
        print(f"\n{train('zh', 'en', sides, model, threads=threads, progress=stage_progress)}\n", file=sys.stderr)
        translations = Translator(model, threads=threads).translate(sources)
    [[bleu]] = score([translations], [references], "en", metrics=["bleu"])
    with open_output(None) as file:
        for source, translation in zip(sources, translations, strict=True):
            file.write(f"{source}\n{translation}\n\n".encode())
        file.write(f"BLEU {bleu.value:.1f} on these {len(sources)} sentences, which training never saw.\n".encode())
    print("Next: hiero train -s zh -t en --corpus train.zh train.en -o MODEL", file=sys.stderr)
