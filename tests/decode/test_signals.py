"""A signal's exception comes from inside a long native loop, not after it."""

import _thread
import operator
import signal
import traceback
from functools import partial
from pathlib import PurePath

import numpy as np
import pytest

from align.classes import induce_classes
from hiero.core.ragged import Ragged
from hiero.decode import Decoder
from hiero.grammar.comparison import Comparison
from hiero.grammar.survey import Survey
from hiero.phrase import PhraseSearch
from hiero.tune.ribes import sentence_ribes

pytestmark = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer of CPU time")

WORDS = [f"w{number}" for number in range(40)]
CHOICES = "".join(f"[X] ||| a ||| {word} ||| P=-1\n" for word in WORDS)


def interrupted_in(call, seconds=0.03):
    """The module that noticed the signal. With no `seconds`, the signal is pending from the start."""
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    if seconds:
        send = partial(signal.setitimer, signal.ITIMER_VIRTUAL, seconds)
    else:
        send = partial(_thread.interrupt_main, signal.SIGVTALRM)
    try:
        with pytest.raises(KeyboardInterrupt) as caught:
            list(map(operator.call, (send, call)))  # runs no Python in between
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
    files = [PurePath(frame.filename) for frame in traceback.extract_tb(caught.tb)]
    return next(file.stem for file in reversed(files) if file.suffix != ".pxd")


def test_parsing(grammar_of):
    decoder = Decoder([grammar_of("[X] ||| [X,1] [X,2] ||| [X,2] [X,1]\n")], max_span=None)
    assert interrupted_in(partial(decoder.translate, ["a"] * 350)) == "chart"


@pytest.mark.parametrize(("method", "kernel"), [(None, "cube"), (PhraseSearch(0), "stacks")])
def test_search_without_pruning(grammar_of, model_of, method, kernel):
    model = model_of([f"{one} {other} {one}" for one in WORDS for other in WORDS])
    decoder = Decoder([grammar_of(CHOICES)], [model], {"LanguageModel": 1}, pop_limit=0, method=method)
    assert interrupted_in(partial(decoder.translate, ["a"] * 200)) == kernel
    assert decoder.translate(["a"]).text in WORDS


def test_a_long_list(grammar_of):
    assert interrupted_in(partial(Decoder([grammar_of(CHOICES)]).nbest, ["a"] * 5, 2_000_000)) == "search"


def test_reading_through_grammars(grammar_of):
    grammar = grammar_of(CHOICES)
    held = list(grammar.streams()), grammar.symbols
    assert interrupted_in(partial(Survey, grammar.streams(), grammar.symbols), 0) == "packed"
    assert interrupted_in(partial(Comparison, *held, *held, 0, 0), 0) == "comparison"


def test_word_classes():
    text = Ragged.from_rows([np.arange(5000)])
    assert interrupted_in(partial(induce_classes, text, 5000, 50, 1000)) == "classes"


def test_ribes_of_a_repeated_word():
    assert interrupted_in(partial(sentence_ribes, Ragged.from_rows([[0] * 2000]), Ragged.from_rows([[0]]))) == "ribes"
