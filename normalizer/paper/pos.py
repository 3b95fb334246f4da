"""A CRF part-of-speech tagger for tweets, with the tags of Gimpel et al. (2011)."""

import re
from collections.abc import Sequence

import pycrfsuite

from normalizer.paper.features import affix_features
from normalizer.text.stretching import REPEATS

VERB, PROPER_NOUN, INTERJECTION = "V", "^", "!"

_SHAPES = ((re.compile("[A-Z]+"), "A"), (re.compile("[a-z]+"), "a"), (re.compile("[0-9]+"), "0"))
_ENDINGS = ("s", "ed", "ing", "ly", "er", "est", "ness", "'s")


def open_tagger(model: bytes) -> pycrfsuite.Tagger:
    """The tagger reads `model` in place, so the caller keeps it alive."""
    tagger = pycrfsuite.Tagger()
    tagger.open_inmemory(model)
    return tagger


def _shape(token: str) -> str:
    for pattern, letter in _SHAPES:
        token = pattern.sub(letter, token)
    return token[:6]


def _inflections(word: str, words: frozenset[str]) -> list[str]:
    """The endings that the dictionary allows a word hint at its class, also for words never seen tagged."""
    stems = {word, word.removesuffix("e"), word + word[-1:], word.removesuffix("y") + "i"}
    found = [ending for ending in _ENDINGS if any(stem + ending in words for stem in stems)]
    return [f"takes={ending}" for ending in found] + [f"known={word in words}+{'+'.join(found)}"]


def pos_features(tokens: Sequence[str], words: frozenset[str]) -> list[list[str]]:
    # crfsuite takes only what encodes as UTF-8, and ends a name at a NUL.
    tokens = [token.encode("ascii", "replace").decode().replace("\0", "?") for token in tokens]
    lowered = ["<s>", "<s>", *(token.lower() for token in tokens), "</s>", "</s>"]
    shapes = ["<s>", *map(_shape, tokens), "</s>"]
    features = []
    for place, shape in enumerate(shapes[1:-1]):
        far_left, left, word, right, far_right = lowered[place : place + 5]
        features.append(
            [
                f"word={word}",
                "squeezed=" + REPEATS.sub(r"\1", word).replace("'", ""),
                f"shape={shape}",
                f"shape+known={shape}+{word in words}+{place == 0}",
                f"shapes={shapes[place]}+{shape}",
                f"right_shape={shapes[place + 2]}",
                f"far_left={far_left}",
                f"left={left}",
                f"right={right}",
                f"far_right={far_right}",
                f"left+word={left}+{word}",
                f"word+right={word}+{right}",
                f"right_suffix={right[-2:]}",
                *affix_features(word),
                *_inflections(word, words),
            ]
        )
    return features


class PosTagger:
    def __init__(self, model: bytes, words: frozenset[str]) -> None:
        self._model, self._words = model, words
        self._tagger = open_tagger(model)

    def tag(self, tokens: Sequence[str]) -> list[str]:
        tags: list[str] = self._tagger.tag(pos_features(tokens, self._words))
        return tags
