"""Small tables are moved past 2^31 by a hole in a sparse file, and must answer as before."""

import json
import struct
import zlib

import numpy as np
import pytest

from hiero.core.arrayfile import MAGIC, ArrayFile, Format
from hiero.core.errors import HieroError
from hiero.core.ragged import Ragged
from hiero.corpus.lines import Lines
from hiero.corpus.vocabulary import Vocabulary
from hiero.grammar import CorpusIndex, files, index, load_grammar
from hiero.grammar.aligned import TYPES
from hiero.grammar.extraction import Extraction
from hiero.lm import LanguageModel, estimate
from hiero.lm.table import MARKERS, bucket_count
from tests.grammar.oracle import encode, on_demand, random_pairs

FAR = 3 << 30
PAIRS = random_pairs(0, 100, 10)
SENTENCES = [pair[0] for pair in PAIRS[:5]]


def write_with_holes(path, format, arrays, settings, holes):
    """An array file in which the named arrays start with that many zero elements, which take no room."""
    places, end = {}, 0
    for name, array in arrays.items():
        start = -(-end // 64) * 64
        end = start + holes.get(name, 0) * array.itemsize + array.nbytes
        places[name] = {"start": start, "end": end, "crc": 0}
    header = json.dumps({**format._asdict(), "size": end, "arrays": places, "settings": settings}).encode().ljust(4080)
    with path.open("wb") as file:
        file.write(MAGIC + struct.pack("<II", len(header), zlib.crc32(header)) + header)
        for name, array in arrays.items():
            file.seek(4096 + places[name]["end"] - array.nbytes)
            file.write(array.tobytes())


@pytest.fixture
def path(tmp_path):
    """Removed afterwards, for the sake of backup programs."""
    yield (path := tmp_path / "sparse")
    path.unlink(missing_ok=True)


def test_an_index_of_three_billion_words(path, tmp_path):
    near = CorpusIndex.build(*encode(PAIRS))
    near.save(tmp_path / "near")
    stored = ArrayFile(tmp_path / "near", index.FORMAT)
    types = index._TYPES | {"source_words": np.uint8, "target_words": np.uint8}
    arrays = {name: stored.array(name, kind).copy() for name, kind in types.items()}
    source, linked = arrays["source"], arrays["source"]["first"] <= arrays["source"]["last"]
    source["first"][linked] += FAR
    source["last"][linked] += FAR
    for positions in arrays["target"]["first"], arrays["suffixes"], arrays["source_rows"], arrays["target_rows"]:
        positions += FAR
    arrays["word_starts"][1:] += FAR
    settings = {"limits": stored.setting("limits", dict)}
    write_with_holes(path, index.FORMAT, arrays, settings, dict.fromkeys([*TYPES, "suffixes"], FAR))

    far = CorpusIndex.load(path)
    assert far.suffixes.positions([0]).min() > 2**31
    expected = on_demand(near.rule_source(), SENTENCES)
    assert len(expected) > 50 and on_demand(far.rule_source(), SENTENCES) == expected
    assert far.pair(7) == near.pair(7)
    assert far.rows_with(SENTENCES[0][:2]) == near.rows_with(SENTENCES[0][:2]) != []


def test_a_packed_grammar_of_six_billion_cells(path, tmp_path):
    extraction = Extraction(*encode(PAIRS), threads=1)
    files.write_packed(extraction.streams(), extraction.symbols, tmp_path / "near")
    near = load_grammar(tmp_path / "near")
    cells = near.cells.copy()

    def move(place):
        """The place that is stored in two cells here, and all below its node."""
        node = int(cells[place])
        cells[place : place + 2] = np.array([node + 2 * FAR], np.int64).view(np.int32)
        for child in range(cells[node]):
            move(node + 2 + cells[node] + 2 * child)

    move(len(cells) - 2)
    arrays = {name: words.to_array() for name, words in vars(near.symbols).items()}
    write_with_holes(
        path, files.FORMAT, arrays | {"cells": cells, "rule_count": np.array([FAR])}, {}, {"cells": 2 * FAR}
    )

    far = load_grammar(path)
    expected = on_demand(near, SENTENCES)
    assert len(expected) > 50 and on_demand(far, SENTENCES) == expected
    assert len(far) == FAR and sum(map(len, far.streams())) == len(near)


def ngram_hash(prefix, word):
    value = prefix << 32 | word
    value = (value ^ value >> 32) * 0x9E3779B97F4A7C15 % 2**64
    value = (value ^ value >> 29) * 0xBF58476D1CE4E5B9 % 2**64
    return value ^ value >> 32


def test_a_language_model_at_its_limit_of_two_billion_ngrams(tmp_path):
    """Laid out here as table.pxd describes. The last bigram is "a b", and the only trigram "a b </s>"."""
    words, end, a, b = Vocabulary([*MARKERS, "a", "b"]), 2, 3, 4
    counts = [5, 2**31 - 10, 1]
    last, any_follower = 5 + counts[1], 0xFFFFFFF8

    def zeros(name, shape, kind=np.uint32):
        array = np.asarray(np.memmap(tmp_path / name, kind, "w+", shape=shape))
        (tmp_path / name).unlink()
        return array

    def bits(score):
        return np.float32(score).view(np.uint32)

    entries, buckets = zeros("entries", (last + 1, 5)), zeros("buckets", (bucket_count(counts[1]) + 3, 4))
    entries[1:6] = [[0, word | any_follower, bits(-1), 0, 1 << 31] for word in range(5)]
    entries[last] = a + 1, b | any_follower, bits(-0.5), 0, b + 1
    hashed = ngram_hash(a + 1, b)
    buckets[(hashed >> 32) * bucket_count(counts[1]) >> 32] = max(hashed & 255, 1), 0, 0, counts[1] - 1
    entries[last - 1] = b + 1, end, bits(-0.25), 0, end + 1 | 1 << 31
    hashed = ngram_hash(b + 1, end)
    buckets[(hashed >> 32) * bucket_count(counts[1]) >> 32] = max(hashed & 255, 1), 0, 0, counts[1] - 2
    buckets[-2, 0] = max(ngram_hash(last, end) & 255, 1)
    top = np.array([last, end, bits(-0.125)], np.uint32)
    arrays = {"entries": entries, "buckets": buckets, "top": top, "rest": zeros("rest", last + 1, np.int8)}

    model = LanguageModel(words, counts, arrays)
    assert [model.score(text.split()) for text in ("a b", "b", "b a")] == [-1 - 0.5 - 0.125, -1 - 0.25, -3]


def test_more_words_than_a_language_model_can_number_are_refused(monkeypatch):
    monkeypatch.setattr("hiero.lm.kneser_ney.MAX_NGRAMS", 5)
    with pytest.raises(HieroError, match="over 5 words"):
        estimate(Ragged.from_rows([[0, 0, 0, 0]]), Vocabulary(["a"]))


def test_lines_and_sentences_past_the_four_billionth(path):
    text, offsets = np.frombuffer("阀门pump".encode(), np.uint8), np.array([0, 2 * FAR, 2 * FAR + 6, 2 * FAR + 10])
    write_with_holes(path, Format("list of lines", 1), {"text": text, "offsets": offsets}, {}, {"text": 2 * FAR})
    assert (Lines(path)[1:], Lines(path)[2]) == (["阀门", "pump"], "pump")
    path.unlink()

    format, arrays = Format("corpus", 1), {"words": np.arange(10, dtype=np.int32), "words offsets": offsets}
    write_with_holes(path, format, arrays, {}, {"words": 2 * FAR})
    sentences = Ragged.load(ArrayFile(path, format), "words")
    for rows in slice(1, 3), np.array([1, 2]):
        assert [row.tolist() for row in sentences.select(rows)] == [[0, 1, 2, 3, 4, 5], [6, 7, 8, 9]]
