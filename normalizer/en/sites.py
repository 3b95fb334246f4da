"""Finds the words of a batch that could change, and gives the ranker a row for each candidate."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from normalizer.en import table
from normalizer.en.context import FIT_FEATURES, MIN_CROWD, SITE_FEATURES, Context, Survey
from normalizer.en.detector import Detector
from normalizer.en.lexicon import NUMBER, UNKNOWN
from normalizer.en.network import Floats
from normalizer.en.table import Described, Rows, Shortlists, spans
from normalizer.rules import STRETCH
from normalizer.tokens import Indices, Tokens, is_plain

FEATURES = (*table.FEATURES, "detector", *SITE_FEATURES, *FIT_FEATURES)

CACHED_WORDS = 10_000


@dataclass(frozen=True, slots=True)
class Sites:
    tokens: Indices  # (sites)
    firsts: Indices  # (sites) the first row of each; its rows are adjacent
    owners: Indices  # (rows) the site of each
    texts: NDArray[np.object_]  # (rows)
    features: Floats  # (rows, FEATURES)


class SiteFinder:
    def __init__(
        self,
        context: Context,
        detector: Detector,
        shortlists: Shortlists,
        describe: Callable[[str, int], Described],
    ) -> None:
        self._context, self._detector, self._shortlists = context, detector, shortlists
        self._describe = functools.lru_cache(CACHED_WORDS)(describe)
        self._may_change = shortlists.counts > 0  # (words)
        self._may_change[[UNKNOWN, NUMBER]] = True

    def find(self, tokens: Tokens, ids: Indices, skip_crowds: bool = False) -> Sites | None:
        """`skip_crowds` spares the search for unlisted words in a post that is full of them."""
        sites = self._may_change.take(ids).nonzero()[0]
        if not len(sites):
            return None
        survey = self._context.survey(tokens, ids)
        sites = sites[survey.in_english(sites)]
        is_listed = ids.take(sites) > NUMBER
        listed = sites[is_listed]
        unlisted = {}
        if len(listed) < len(sites):
            unlisted = self._unlisted(tokens, sites[~is_listed], survey if skip_crowds else None)
        if not (len(listed) or unlisted):
            return None

        sites, counts, rows = self._candidates(ids, listed, unlisted)
        owners = np.arange(len(sites)).repeat(counts)
        row_sites = sites.take(owners)
        pieces: list[NDArray[np.generic]] = [
            rows.features,
            self._detector.scores(ids, row_sites)[:, None],
            *survey.of_sites(row_sites),
            *self._context.of_rows(ids, row_sites, rows),
        ]
        return Sites(
            sites, counts.cumsum() - counts, owners, rows.texts, np.concatenate(pieces, 1, dtype=np.float32)
        )

    def _candidates(
        self, ids: Indices, listed: Indices, unlisted: dict[int, Described]
    ) -> tuple[Indices, Indices, Rows]:
        """All the sites, how many candidates each has, and their rows."""
        words = ids.take(listed)
        counts = self._shortlists.counts.take(words).astype(np.intp)
        rows = self._shortlists.rows[spans(self._shortlists.firsts.take(words), counts)]
        if not unlisted:
            return listed, counts, rows
        return (
            np.concatenate([listed, list(unlisted)]),
            np.concatenate([counts, [len(word.texts) for word in unlisted.values()]]),
            rows + Rows.of(unlisted.values()),
        )

    def _unlisted(self, tokens: Tokens, sites: Indices, survey: Survey | None) -> dict[int, Described]:
        """By site, for those that have candidates."""
        stretched, others, text, folded = {}, {}, tokens.text, tokens.folded
        starts, ends = tokens.starts.take(sites).tolist(), tokens.ends.take(sites).tolist()
        for site, start, end in zip(sites.tolist(), starts, ends, strict=True):
            if is_plain(word := folded[start:end]):
                if STRETCH.search(word):
                    stretched[site] = word
                elif text[start:end].islower():  # with capitals, it is a name
                    others[site] = word
        if survey and len(others) >= MIN_CROWD:
            others = survey.without_crowds(others)
        described = (
            (site, self._describe(word, UNKNOWN)) for site, word in sorted((stretched | others).items())
        )
        return {site: candidates for site, candidates in described if candidates.texts}
