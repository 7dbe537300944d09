"""hiero unk: the finder of Chinese words that the segmenter's dictionary lacks."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated

import typer

from hiero.cli.options import Dictionary, Encoding, Input, Output
from hiero.core.errors import HieroError, InputError
from hiero.text.files import open_output, read_lines, refuse_overwriting

command = typer.Typer(help="Find Chinese words that the segmenter's dictionary lacks.")

Model = Annotated[Path, typer.Argument(metavar="UNK_MODEL", help="A model from hiero unk train.")]


def _cutter() -> Callable[[str], list[str]]:
    from hiero.text.normalize import fold_width
    from hiero.text.standalone import LineTokenizer

    tokenizer = LineTokenizer("zh")
    return lambda line: tokenizer.words(fold_width(line))


def _chinese_lines(path: Path | str, encoding: str) -> list[str]:
    from hiero.text.normalize import fold_width, tidy
    from hiero.text.tokenizer import has_cjk

    lines = [fold_width(tidy(line)) for line in read_lines(path, encoding)]
    if not any(map(has_cjk, lines)):
        raise InputError(path, None, "there is no Chinese text in it", "Check the path and the encoding")
    return lines


def _segmented(path: Path | str, encoding: str) -> list[list[str]]:
    sentences = [line.split() for line in _chinese_lines(path, encoding)]
    if sum(len(word) for words in sentences for word in words) > 5 * sum(map(len, sentences)):
        raise InputError(path, None, "this text is not segmented", "Put a space between its words")
    return sentences


def _write(lines: Iterable[object], output: Path | None) -> None:
    with open_output(output) as file:
        file.writelines(f"{line}\n".encode() for line in lines)


@command.command()
def train(
    output: Annotated[Path, typer.Option("-o", "--output", metavar="UNK_MODEL", help="The model to write.")],
    raw: Annotated[Path | None, typer.Option(help="Unsegmented text of the field.")] = None,
    gold: Annotated[Path | None, typer.Option(help="Text with spaces between words, as a standard to follow.")] = None,
    examples: Annotated[Path | None, typer.Option(help="Labelled candidates, as from hiero unk examples.")] = None,
    dictionary: Dictionary = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Train a model. Raw text is enough, and labels make it better."""
    from hiero.text.normalize import fold_width
    from hiero.text.standalone import read_terms
    from unk import training
    from unk.labels import read_examples

    refuse_overwriting(output, raw, gold, examples, dictionary)
    if not (raw or gold):
        raise HieroError("There is no text to train on. Give --raw, --gold or both.")
    lines, cut = _chinese_lines(raw, encoding) if raw else [], _cutter()
    finder = training.train(
        lines,
        cut,
        segmented=_segmented(gold, encoding) if gold else [],
        examples=list(read_examples(map(fold_width, read_lines(examples, encoding)), examples)) if examples else [],
        terms=frozenset(read_terms(dictionary, encoding) if dictionary else ()),
    )
    finder.terms = finder.find_terms(map(cut, lines))
    finder.save(output)


@command.command("list")
def list_terms(
    model: Model,
    path: Annotated[str | None, typer.Argument(metavar="[INPUT]", show_default="the model's own training text")] = None,
    min_count: Annotated[int, typer.Option(min=1, help="Leave out terms that are seen less often.")] = 2,
    output: Output = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Print the terms found, with count and score. Edit the list, and give it to --dictionary."""
    from unk.model import UnknownWords

    refuse_overwriting(output, model, path)
    finder = UnknownWords.load(model)
    terms = finder.find_terms(map(_cutter(), _chinese_lines(path, encoding))) if path else finder.terms
    _write((f"{word}\t{count}\t{score:.2f}" for word, count, score in terms if count >= min_count), output)


@command.command("examples")
def write_examples(path: Input = "-", output: Output = None, encoding: Encoding = "utf-8") -> None:
    """Turn segmented text into labelled candidates."""
    from hiero.text.standalone import LineTokenizer
    from unk.labels import examples_from

    refuse_overwriting(output, path)
    tokenizer = LineTokenizer("zh")
    sentences = [(tokenizer.words("".join(words)), words) for words in _segmented(path, encoding)]
    examples = (examples_from(tokens, tokenizer.tags(tokens), words) for tokens, words in sentences)
    _write((example for group in examples for example in group), output)


@command.command()
def score(model: Model, path: Input = "-", output: Output = None, encoding: Encoding = "utf-8") -> None:
    """Print each labelled candidate after its score. Above 0, the model takes it for a word."""
    from hiero.text.normalize import fold_width
    from unk.labels import read_examples
    from unk.model import UnknownWords

    refuse_overwriting(output, model, path)
    finder = UnknownWords.load(model)
    examples = read_examples(read_lines(path, encoding), path)
    _write((f"{finder.score([*map(fold_width, one.tokens)], *one.span):.3f}\t{one}" for one in examples), output)
