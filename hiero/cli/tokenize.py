"""hiero tokenize"""

from pathlib import Path
from typing import Annotated

import typer

from hiero.cli.options import Dictionary, Encoding, Input, Output
from hiero.core.errors import HieroError


def command(
    language: Annotated[str, typer.Option("-l", "--language", help="Such as zh, lzh, ja, en, de or fr.")],
    path: Input = "-",
    unk: Annotated[Path | None, typer.Option(help="A model from hiero unk train, for Chinese.")] = None,
    dictionary: Dictionary = None,
    keep_text: Annotated[bool, typer.Option("--keep-text", help="Only insert spaces.")] = False,
    placeholders: Annotated[bool, typer.Option(help="Replace numbers, dates and code by placeholders.")] = True,
    pos: Annotated[bool, typer.Option("--pos", help="Write each word as word/TAG.")] = False,
    sentences: Annotated[bool, typer.Option("--sentences", help="Write each sentence on a line of its own.")] = False,
    output: Output = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Cut raw text into the words that the other stages take."""
    from hiero.text.files import open_output, read_text_blocks, refuse_overwriting
    from hiero.text.languages import CHINESE, language_code
    from hiero.text.standalone import LineTokenizer, read_terms

    refuse_overwriting(output, path, unk, dictionary)
    refine = None
    if unk:
        from unk.model import UnknownWords

        if language_code(language) not in CHINESE:
            raise HieroError("An unknown-word model is for Chinese. Leave out --unk, or use -l zh.")
        refine = UnknownWords.load(unk)
    tokenizer = LineTokenizer(language, read_terms(dictionary, encoding) if dictionary else (), refine)
    with open_output(output) as file:
        for block in read_text_blocks(path, encoding):
            lines = block[:-1].split("\n")
            if sentences:
                lines = [sentence for line in lines for sentence in tokenizer.sentences(line)]
            file.write("".join(tokenizer.format(line, keep_text, placeholders, pos) + "\n" for line in lines).encode())
            file.flush()
