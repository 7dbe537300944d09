"""hiero decode, also known as hiero-decode"""

from typing import Annotated

import typer

from hiero.cli.grammar import Dialect, DialectOption
from hiero.cli.options import Encoding, Input, Output, Threads


def command(
    grammars: Annotated[list[str], typer.Option("-g", "--grammar", help="A grammar, as text or packed.")],
    weights: Annotated[str, typer.Option("-w", "--weights", help="A name and a number on each line.")],
    path: Input = "-",
    models: Annotated[list[str] | None, typer.Option("--lm", help="A language model, ARPA or packed.")] = None,
    dialect: DialectOption = Dialect.cdec,
    pop_limit: Annotated[int, typer.Option(min=0, help="0 turns pruning off.")] = 200,
    max_span: Annotated[int, typer.Option(min=1, help="Source words under a rule.")] = 15,
    nbest: Annotated[int | None, typer.Option(min=1, help="Write this many translations, with scores.")] = None,
    output: Output = None,
    threads: Threads = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Translate tokenised text with a grammar, weights and language models."""
    from hiero.core.parallel import ordered_map
    from hiero.corpus.vocabulary import split_tokens
    from hiero.decode import Decoder
    from hiero.formats.weights import read_weights
    from hiero.grammar import load_grammar
    from hiero.lm import load_language_model
    from hiero.text.files import open_output, read_lines

    values = read_weights(weights, encoding)
    decoder = Decoder(
        [load_grammar(grammar, dialect, encoding) for grammar in grammars],
        [load_language_model(model, encoding) for model in models or ()],
        values,
        pop_limit=pop_limit,
        max_span=max_span,
    )

    def answer(numbered: tuple[int, str]) -> str:
        found = decoder.nbest(split_tokens(numbered[1]), nbest or 1)
        if nbest is None:
            return found.texts[0] + "\n"
        rows = (zip(decoder.feature_names, row, strict=True) for row in found.features.tolist())
        features = (" ".join(f"{name}={value:.7g}" for name, value in row if value) for row in rows)
        entries = zip(found.texts, features, found.scores, strict=True)
        return "".join(f"{numbered[0]} ||| {text} ||| {named} ||| {score:.7g}\n" for text, named, score in entries)

    with open_output(output) as file:
        for text in ordered_map(answer, enumerate(read_lines(path, encoding)), threads):
            file.write(text.encode())
            file.flush()
