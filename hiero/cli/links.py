"""`hiero links`: score, draw and symmetrise files of word links."""

from typing import Annotated

import typer

from hiero.cli.align import HEURISTICS_HELP
from hiero.cli.options import Encoding, Output
from hiero.core.errors import InputError

command = typer.Typer(help="Score, draw and symmetrise word links.", rich_markup_mode=None)

Links = Annotated[str, typer.Argument(help="Links in the Pharaoh format, or - for standard input.")]
_MOST_DRAWN = 1000  # words a side


@command.command()
def score(
    links: Links,
    gold: Annotated[str, typer.Argument(help="Gold links: 0-0 is sure, 0?0 possible.")],
    first_line: Annotated[
        int | None, typer.Option(min=1, help="If LINKS has more lines than GOLD, the one where the gold pairs start.")
    ] = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Print precision, recall, F and the alignment error rate, in percent."""
    from align import score_links
    from hiero.corpus.gold import read_gold_links
    from hiero.corpus.links import read_unchecked_links

    found, (sure, possible) = read_unchecked_links(links, encoding), read_gold_links(gold, None, encoding)
    if not len(possible.values):
        raise InputError(gold, None, "there are no gold links", "Check the path")
    part = found if first_line is None else found.select(slice(first_line - 1, first_line - 1 + len(sure)))
    if len(part) != len(sure):
        problem = f"there are {len(part):,} lines from line {first_line or 1:,} on, but {gold} has {len(sure):,}"
        raise InputError(links, None, problem, "Name the line of the first gold pair with --first-line")
    print(score_links(part, sure, possible))


@command.command()
def draw(
    source: Annotated[str, typer.Argument(help="Tokenised source text.")],
    target: Annotated[str, typer.Argument(help="Tokenised target text.")],
    links: Links,
    line: Annotated[int, typer.Option(min=1, help="The pair to draw.")] = 1,
    gold: Annotated[str | None, typer.Option(help="Gold links for the same text, to compare with.")] = None,
    svg: Annotated[bool, typer.Option("--svg", help="Draw as SVG. An output name ending in .svg does too.")] = False,
    output: Output = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Draw one pair's links as a matrix."""
    from align.drawing import Matrix
    from hiero.corpus.gold import read_gold_links
    from hiero.corpus.links import read_links
    from hiero.corpus.parallel import ParallelCorpus
    from hiero.text.files import open_output, refuse_overwriting

    refuse_overwriting(output, source, target, links, gold)
    corpus = ParallelCorpus.read(source, target, encoding)
    if line > len(corpus):
        raise InputError(source, None, f"there are only {len(corpus):,} lines", "Choose one of them with --line")
    words = corpus.source_words.decode(corpus.source[line - 1]), corpus.target_words.decode(corpus.target[line - 1])
    if max(map(len, words)) > _MOST_DRAWN:
        raise InputError(source, line, f"this pair has over {_MOST_DRAWN:,} words a side", "Draw a shorter one")
    layers = read_links(links, corpus, encoding), *(read_gold_links(gold, corpus, encoding) if gold else ())
    matrix = Matrix(*words, *([(i, j) for i, j in layer[line - 1].tolist()] for layer in layers))
    with open_output(output) as out:
        out.write((matrix.svg() if svg or (output and output.suffix.lower() == ".svg") else matrix.text()).encode())


@command.command("symmetrize", hidden=True)
@command.command()
def symmetrise(
    forward: Links,
    reverse: Annotated[str, typer.Argument(help="The other direction's links, also with the source first.")],
    heuristic: Annotated[str, typer.Option(help=HEURISTICS_HELP)] = "grow-diag-final-and",
    output: Output = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Join the links of two directions."""
    from align import symmetrise as joining
    from hiero.corpus.links import format_links, read_unchecked_links
    from hiero.corpus.parallel import check_same_length
    from hiero.text.files import open_output, refuse_overwriting

    refuse_overwriting(output, forward, reverse)
    joining.check_heuristic(heuristic)
    first, second = read_unchecked_links(forward, encoding), read_unchecked_links(reverse, encoding)
    check_same_length((forward, len(first)), (reverse, len(second)))
    for path, links in (forward, first), (reverse, second):
        if links.values.max(initial=0) > joining.LAST_POSITION:
            line = int(links.offsets.searchsorted(links.values.argmax() // 2, "right"))
            raise InputError(path, line, f"a position is over {joining.LAST_POSITION:,}", "Check that these are links")
    with open_output(output) as out:
        out.write(format_links(joining.symmetrise(first, second, heuristic)))
