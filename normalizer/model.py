"""What the normalizer needs from a model."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from normalizer.bundle import Bundle
from normalizer.tokens import Tokens

# (first token, last token, lower-case replacement, confidence)
Proposal = tuple[int, int, str, float]


class Evidence(NamedTuple):
    """The detector's probability that a token is noisy, and what could replace it, best first."""

    score: float
    candidates: Sequence[tuple[str, float]]
    in_english: bool = True


class Model(Protocol):
    threshold: float

    def propose(self, tokens: Tokens, min_confidence: float) -> list[Proposal]:
        """The replacements to make, in order and not overlapping."""

    def evidence(self, tokens: Tokens) -> dict[int, Evidence]:
        """By token, for every word."""

    def outside_dictionary(self, tokens: Tokens) -> list[int]:
        """The tokens that the dictionary lacks, in posts that may be English."""


def load_model(bundle: Bundle) -> Model:
    # Each recipe has libraries of its own, which the other should not wait for.
    if bundle.recipe == "paper":
        from normalizer.paper.model import PaperModel

        return PaperModel(bundle)
    from normalizer.en.model import RankedModel

    return RankedModel(bundle)
