"""What the normalizer needs from a model."""

from collections.abc import Container, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from normalizer.text.tokens import Tokens

# The labels of a detector.
NOISY, CLEAN = "noisy", "clean"

# (first token, last token, lower-case replacement, confidence)
type Proposal = tuple[int, int, str, float]


class Evidence(NamedTuple):
    """The detector's probability that a token is noisy, and what could replace it, best first."""

    score: float
    candidates: Sequence[tuple[str, float]]
    in_language: bool = True
    passed: bool = True  # by the detector


class Model(Protocol):
    # With the least confidence of an edit as `threshold`, and the rules that are `off` by default.
    settings: Mapping[str, Any]
    # The words that a user's own posts decided.
    taught: Container[str]

    def propose(self, tokens: Tokens, min_confidence: float) -> list[Proposal]:
        """The replacements to make, in order and not overlapping."""

    def effort(self, tokens: Tokens) -> int:
        """About what `propose` would cost, in words ranked. It takes a fraction of that to tell."""

    def evidence(self, tokens: Tokens) -> dict[int, Evidence]:
        """By token, for every word."""

    def outside_dictionary(self, tokens: Tokens) -> list[int]:
        """The tokens that the dictionary lacks, in posts that may be in the model's language."""

    def is_familiar(self, word: str) -> bool:
        """Whether a word outside the dictionary is known as a name, an interjection or a word in use."""
