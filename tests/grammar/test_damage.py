"""Seeded fuzzing: a damaged file gives an error or valid rules, never a crash. HIERO_FUZZ_ROUNDS lengthens it."""

import math
import os
import random
from contextlib import suppress

import pytest

from hiero.core.errors import DamagedFileError, HieroError, InputError
from hiero.decode import Decoder
from hiero.grammar import CorpusIndex, Limits, load_grammar, save_packed, save_text
from hiero.grammar.files import check_grammar
from hiero.grammar.lookup import sentence_rules, spell_rules
from hiero.grammar.symbols import DIALECTS, Gap
from hiero.grammar.writer import GrammarWriter
from tests.grammar.oracle import encode, random_pairs

ROUNDS = int(os.environ.get("HIERO_FUZZ_ROUNDS", 300))
GRAMMAR = """\
[X] ||| a ||| A &amp; ||| P=-1 Q=2.5e-3 ||| 0-0
[X] ||| a [X,1] b ||| [X,1] B A ||| Q=1 ||| 0-2 2-1
[S] ||| [X,1] [S,2] c ||| [S,2] [X,1] ||| -1 -2
[X] ||| a b \\[1] ||| ||| P=3
"""
PIECES = [
    *"[],|=;-.e\\&# \n\r\0\u3000019",
    " ||| ",
    "[X,1]",
    "[X,99]",
    "[X]",
    "[X][X]",
    "[2]",
    "<s>",
    "9" * 30,
    "255-255",
]
CELLS = [0, 1, -1, -2, -256, 255, 1 << 16, 2**31 - 1, -(2**31), 0x7FC00000, 0x7F7FFFFF, -0x800001]


def check_rules(rules, symbols):
    """What the decoder relies on."""
    for rule in spell_rules(rules, symbols):
        assert sorted(s.number for s in rule.target if isinstance(s, Gap)) == [
            s.number for s in rule.source if isinstance(s, Gap)
        ]
        assert all(map(math.isfinite, rule.features.values()))
        assert all(i < len(rule.source) and isinstance(rule.target[j], str) for i, j in rule.links)


def damaged_copies(path):
    """Overwrite cells past the header, where opening the file does not look."""
    data, rng = path.read_bytes(), random.Random(0)
    first = 16 + int.from_bytes(data[8:12], "little")
    places = [place for place in range(first + -first % 64, len(data) - 3, 4) if any(data[place - 4 : place + 8])]
    for _ in range(ROUNDS):
        copy = bytearray(data)
        for place in rng.choices(places, k=rng.choice([1, 1, 3, len(places) // 50 + 1])):
            old = int.from_bytes(copy[place : place + 4], "little")
            new = rng.choice([rng.choice(CELLS), old + rng.randint(-9, 9), old ^ 1 << rng.randrange(32)])
            copy[place : place + 4] = (new % 2**32).to_bytes(4, "little")
        path.unlink()
        path.write_bytes(copy)
        yield


@pytest.fixture
def grammar(tmp_path):
    (tmp_path / "text").write_text(GRAMMAR, encoding="utf-8")
    return load_grammar(tmp_path / "text")


@pytest.mark.parametrize("dialect", DIALECTS)
def test_mangled_text(grammar, tmp_path, dialect):
    path, rng = tmp_path / "mangled", random.Random(0)
    save_text(grammar, path, dialect)
    original = path.read_text(encoding="utf-8")
    for _ in range(ROUNDS):
        text = original
        for _ in range(rng.randint(1, 3)):
            place = rng.randrange(len(text))
            text = text[:place] + rng.choice(PIECES) * rng.choice([0, 1, 1, 1, 300]) + text[place + rng.randrange(3) :]
        path.write_bytes(text.encode())
        try:
            mangled = load_grammar(path, dialect)
        except InputError as error:
            assert 1 <= error.line <= text.count("\n") + 1
            continue
        for rules in mangled.streams():
            check_rules(rules, mangled.symbols)
            with suppress(HieroError):
                GrammarWriter(mangled.symbols, rng.choice(DIALECTS), mangled.feature_names[:1]).format(rules)


def test_a_damaged_packed_grammar(grammar, tmp_path):
    path = tmp_path / "packed"
    save_packed(grammar, path)
    for _ in damaged_copies(path):
        with suppress(DamagedFileError):
            check_rules(*sentence_rules(load_grammar(path), "aabcb"))
        with suppress(HieroError):
            damaged = load_grammar(path)
            for rules in damaged.streams():
                check_rules(rules, damaged.symbols)
                GrammarWriter(damaged.symbols, "moses", keep_entities=True).format(rules)


def test_a_label_that_is_no_longer_utf8_does_not_reach_the_decoder(grammar, tmp_path):
    path = tmp_path / "packed"
    save_packed(grammar, path)
    path.write_bytes(path.read_bytes().replace(b"X\nS\n", b"\xd8\nS\n"))
    with pytest.raises(DamagedFileError, match="'labels' is not UTF-8"):
        Decoder([load_grammar(path)]).translate(["a", "a", "b"])


def test_check_finds_a_changed_value_and_loading_finds_a_short_file(grammar, tmp_path):
    path = tmp_path / "packed"
    save_packed(grammar, path)
    check_grammar(load_grammar(path))
    data = path.read_bytes()
    path.write_bytes(data.replace(b"\0\0\x40\x40", b"\0\0\x80\x40"))  # 3.0 becomes 4.0
    with pytest.raises(DamagedFileError, match="checksum"):
        check_grammar(load_grammar(path))
    path.write_bytes(data[:-1])
    with pytest.raises(DamagedFileError, match="bytes of data"):
        load_grammar(path)


@pytest.mark.parametrize(
    "limits", [Limits(max_span=32, shared_counts=False), Limits(slack=32, gap_slack=32, max_gaps=3)]
)
def test_a_damaged_index(tmp_path, limits):
    path, pairs = tmp_path / "index", random_pairs(3, 6)
    CorpusIndex.build(*encode(pairs), limits).save(path)
    for _ in damaged_copies(path):
        with suppress(DamagedFileError):
            index = CorpusIndex.load(path)
            check_rules(*sentence_rules(index.rule_source(), "abNca"))
            assert all(0 <= row < len(index) for row in index.rows_with("ab"))
            index.pair(0)
