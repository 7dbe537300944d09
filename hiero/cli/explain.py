"""`hiero explain`"""

from typing import Annotated

import typer

from hiero.cli.options import Encoding, Glossaries, ModelFolder, Output, PopLimit, UseMemory


def command(
    model: ModelFolder,
    sentence: Annotated[str, typer.Argument(metavar="[SENTENCE]", help="Raw text, or - for standard input.")] = "-",
    wanted: Annotated[str | None, typer.Option(help="A translation. Says why it was not the one given.")] = None,
    examples: Annotated[int, typer.Option(min=0, max=1000, help="Training pairs to show for each rule.")] = 2,
    as_json: Annotated[bool, typer.Option("--json", help="Write JSON. An output named *.json does too.")] = False,
    as_html: Annotated[bool, typer.Option("--html", help="Write a web page. An output named *.html does too.")] = False,
    output: Output = None,
    glossary: Glossaries = None,
    memory: UseMemory = True,
    pop_limit: PopLimit = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Show how one sentence is translated: its trees, rules and scores, and the training pairs behind them."""
    import json
    import os

    from hiero.explanation.as_html import page
    from hiero.explanation.explain import explain
    from hiero.model.translator import Translator
    from hiero.text.files import open_output, read_lines, refuse_overwriting

    refuse_overwriting(output, model, *(glossary or ()))
    if as_json and as_html:
        raise typer.BadParameter("choose either --json or --html")
    if sentence.isascii() and os.path.isfile(sentence):  # noqa: PTH113 (pathlib raises on a long sentence)
        raise typer.BadParameter(f"give the sentence itself. To read it from a file, write: < {sentence}")
    translator = Translator(model, glossary=glossary, encoding=encoding, memory=memory, pop_limit=pop_limit)
    source = "\n".join(read_lines("-", encoding)).strip() if sentence == "-" else sentence
    explanation = explain(translator, source, wanted, examples=examples)
    suffixes = output.name.lower().split(".")[1:] if output and not (as_json or as_html) else []
    if as_json or "json" in suffixes:
        text = json.dumps(explanation.to_dict(), ensure_ascii=False)
    else:
        text = page(explanation) if as_html or "html" in suffixes else str(explanation)
    with open_output(output) as file:
        file.write(f"{text}\n".encode())
