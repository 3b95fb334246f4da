"""Scores a normalizer token by token and without regard to case, as the shared tasks do."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from normalizer.core import Normalizer
from normalizer.pretokenized import edit_tokens, token_starts
from normalizer.results import RULES
from normalizer.training.corpus import Example
from normalizer.training.progress import progress


def _percent(part: int, whole: int) -> float | None:
    return round(100 * part / whole, 2) if whole else None


def _measures(tally: Counter[str]) -> dict[str, Any]:
    right, made, gold = tally["right"], tally["made"], tally["gold"]
    return {
        "precision": _percent(right, made),
        "recall": _percent(right, gold),
        "f1": _percent(2 * right, made + gold),
        "right": right,
        "made": made,
        "gold": gold,
    }


@dataclass(slots=True)
class Scores:
    """Counts over any number of calls to `add`, so that folds can be pooled."""

    as_annotated: bool
    detection: Counter[str] = field(default_factory=Counter)
    normalization: Counter[str] = field(default_factory=Counter)
    by_rule: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    tokens: int = 0

    def add(self, normalizer: Normalizer, examples: Sequence[Example]) -> list[list[str]]:
        """Score the posts, and return the lower-case output for the tokens of each."""
        return [self._add_post(normalizer, example) for example in progress(examples, "scoring")]

    def _add_post(self, normalizer: Normalizer, example: Example) -> list[str]:
        starts, language = token_starts(example.tokens), normalizer.language
        explained = {bisect_right(starts, word.start) - 1: word for word in normalizer.explain(example.text)}
        edits = normalizer.normalize(example.text).edits
        rules = {
            bisect_right(starts, place) - 1: edit.rule
            for edit in edits
            for place in range(edit.start, edit.end)
        }
        outputs = [output.lower() for output in edit_tokens(example.tokens, edits)]

        for place, (token, gold, output) in enumerate(
            zip(example.tokens, example.gold, outputs, strict=True)
        ):
            word = token.lower()
            gold = gold if self.as_annotated or gold == word else language.vetted(word, gold)
            noisy, changed = gold != word, output != word
            flagged = place in explained and explained[place].score >= 0.5
            self.tokens += 1
            self.detection.update(
                gold=+noisy, made=+flagged, right=+(noisy and flagged), same=+(noisy == flagged)
            )
            self.normalization.update(
                gold=+noisy,
                made=+changed,
                right=+(changed and output == gold),
                needless=+(changed and not noisy),
                same=+(output == gold),
            )
            if changed:
                self.by_rule[rules[place]].update(made=1, right=+(output == gold))
            if noisy:
                is_merge = "" in example.gold[place : place + 2]
                rule = (
                    rules[place] if output == gold else "merge" if is_merge else language.rule_of(word, gold)
                )
                self.by_rule[rule].update(gold=1)
        return outputs

    def report(self) -> dict[str, Any]:
        """Percentages; None for a ratio that has no cases."""
        edits = self.normalization
        return {
            "as_annotated": self.as_annotated,
            "tokens": self.tokens,
            "detection": {
                **_measures(self.detection),
                "accuracy": _percent(self.detection["same"], self.tokens),
            },
            "normalization": {
                **_measures(edits),
                "accuracy": _percent(edits["same"], self.tokens),
                "err": _percent(edits["right"] - edits["needless"], edits["gold"]),
            },
            "rules": {rule: _measures(self.by_rule[rule]) for rule in RULES if rule in self.by_rule},
        }
