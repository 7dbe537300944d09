"""hiero tokenize"""

from typing import Annotated

import typer

from hiero.cli.options import Encoding, Input, Output


def command(
    language: Annotated[str, typer.Option("-l", "--language", help="Such as zh, lzh, ja, en, de or fr.")],
    path: Input = "-",
    output: Output = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Cut raw text into the words that the other stages take."""
    from hiero.text.files import open_output, read_lines
    from hiero.text.languages import abbreviations_of, language_code
    from hiero.text.normalize import fold_width, lookup_form, tidy
    from hiero.text.tokenizer import Tokenizer

    language = language_code(language)
    tokenizer = Tokenizer(language, abbreviations_of(language))
    with open_output(output) as file:
        for line in read_lines(path, encoding):
            file.write((" ".join(map(lookup_form, tokenizer.split(fold_width(tidy(line))))) + "\n").encode())
