"""Which of jieba's tokens are phrases, judged from its dictionary. This teaches splitting without labels."""

from unk.lexicon import Dictionary

_FUNCTION_TAGS = ("r", "p", "c", "u", "d", "m", "f")
_COMMON = 10_000  # in the dictionary's counts
_DETERMINERS = "一两三四五六七八九十这那各每某该此本多几"
_NOT_CLASSIFIERS = "些样里么少般定旦直起切"  # 一些, 这样, 多少 and 一般 are words
_PARTICLES = "所不最较更很已未"  # before a verb or an adjective
_LEAST_GUESSED = 3  # sightings that make one of jieba's guesses believable


def _is_phrase(first: str, second: str, dictionary: Dictionary, sightings: int) -> bool:
    def is_function_word(word: str) -> bool:
        frequency, tag = dictionary[word]
        return word in _DETERMINERS or (tag.startswith(_FUNCTION_TAGS) and frequency > _COMMON)

    word = first + second
    tag = dictionary[word][1] if word in dictionary else ""
    if len(word) >= 4:
        return min(len(first), len(second)) > 1
    if len(word) == 3:
        return is_function_word(first) if len(first) == 1 else is_function_word(second) and not tag.startswith("n")
    if not tag:
        return sightings < _LEAST_GUESSED or is_function_word(first) or is_function_word(second)
    if first in _PARTICLES:
        return dictionary[second][1].startswith(("v", "a")) and tag not in ("c", "b", "n")
    return first in _DETERMINERS and tag in ("m", "r", "mq", "q") and second not in _NOT_CLASSIFIERS


def phrase_parts(token: str, dictionary: Dictionary, sightings: int) -> list[str]:
    """The words of a token that is a phrase, or else just the token."""
    halves = [(token[:cut], token[cut:]) for cut in range(1, len(token))] if token[:1] >= "一" else []
    halves = [pair for pair in halves if pair[0] in dictionary and pair[1] in dictionary]
    halves = [pair for pair in halves if _is_phrase(*pair, dictionary, sightings)]
    if not halves:
        return [token]
    best = max(halves, key=lambda pair: dictionary[pair[0]][0] * dictionary[pair[1]][0])
    return [part for half in best for part in (phrase_parts(half, dictionary, sightings) if len(half) > 3 else [half])]
