"""Finds the words of a batch that could change, and gives the ranker a row for each candidate."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from normalizer.bundle import Bundle
from normalizer.engine import collocations, context, survey
from normalizer.engine.collocations import Collocations
from normalizer.engine.context import ContextModel, windows
from normalizer.engine.lexicon import LAST_UNLISTED, STRETCHED, UNKNOWN, Lexicon
from normalizer.engine.ranker import Floats
from normalizer.engine.shortlists import Described, Rows, Shortlists, spans, word_features
from normalizer.engine.survey import Survey, Surveyor
from normalizer.languages import Language
from normalizer.text.tokens import Indices, is_plain

CACHED_WORDS = 10_000
# A site takes some 6 kB while it is ranked.
SITES_AT_ONCE = 2000


def ranker_features(language: Language) -> tuple[str, ...]:
    return (*word_features(language), *survey.FEATURES, *context.FEATURES, *collocations.FEATURES)


@dataclass(frozen=True, slots=True)
class Sites:
    tokens: Indices  # (sites)
    firsts: Indices  # (sites) the first row of each; its rows are adjacent
    owners: Indices  # (rows) the site of each
    texts: NDArray[np.object_]  # (rows)
    features: Floats  # (rows, ranker features)


class SiteFinder:
    def __init__(self, bundle: Bundle, lexicon: Lexicon, describe: Callable[[str, int], Described]) -> None:
        self.shortlists = shortlists = Shortlists(bundle, len(lexicon))
        self.surveyor = Surveyor(lexicon, shortlists)
        self._context = ContextModel(bundle.arrays("context.npz"), shortlists)
        self._collocations = Collocations(bundle.arrays("collocations.npz"), shortlists)
        self._describe = functools.lru_cache(CACHED_WORDS)(describe)
        self._plain_noise = lexicon.language.settings["engine"]["plain_noise"]
        self._may_change = shortlists.counts > 0  # (words)
        self._may_change[: LAST_UNLISTED + 1] = True

    def changeable(self, batch: Survey) -> Indices:
        """The tokens that may have candidates, in posts of the language."""
        places = self._may_change.take(batch.ids).nonzero()[0]
        return places[self.surveyor.in_language(batch, places)]

    def describe(self, batch: Survey, places: Indices, skip_crowds: bool = False) -> Iterator[Sites]:
        """`skip_crowds` spares the search for unlisted words in a post that is full of them."""
        is_listed = batch.ids.take(places) > LAST_UNLISTED
        listed = places[is_listed]
        unlisted = self._unlisted(batch, places[~is_listed], skip_crowds) if len(listed) < len(places) else {}
        found = list(unlisted.items())
        for first in range(0, max(len(listed), len(found)), SITES_AT_ONCE):
            part = slice(first, first + SITES_AT_ONCE)
            yield self._with_features(batch, *self._candidates(batch.ids, listed[part], dict(found[part])))

    def _with_features(self, batch: Survey, sites: Indices, counts: Indices, rows: Rows) -> Sites:
        owners, posts = np.arange(len(sites)).repeat(counts), batch.posts_of(sites)
        row_sites = sites.take(owners)
        window = windows(sites, batch.boundaries.take(posts), batch.boundaries.take(posts + 1))
        gaps = np.zeros((len(sites), self._context.gap_width), np.float32)
        if len(doubtful := ((batch.plain_noisiness(sites) < self._plain_noise) | (counts > 1)).nonzero()[0]):
            gaps[doubtful] = self._context.gaps(batch.ids, batch.cases, window.take(doubtful, 0))
        pieces: list[NDArray[np.generic]] = [
            rows.features,
            *self.surveyor.features(batch, row_sites, window.take(owners, 0)),
            *self._context.features(gaps, batch.ids.take(sites), owners, rows.outer_words),
            *self._collocations.features(batch.ids, row_sites, rows.outer_words),
        ]
        return Sites(
            sites, counts.cumsum() - counts, owners, rows.texts, np.concatenate(pieces, 1, dtype=np.float32)
        )

    def _candidates(
        self, ids: Indices, listed: Indices, unlisted: dict[int, Described]
    ) -> tuple[Indices, Indices, Rows]:
        """All the sites, how many candidates each has, and their rows."""
        words = ids.take(listed)
        counts = self.shortlists.counts.take(words).astype(np.intp)
        rows = self.shortlists.rows[spans(self.shortlists.firsts.take(words), counts)]
        if not unlisted:
            return listed, counts, rows
        return (
            np.concatenate([listed, list(unlisted)]),
            np.concatenate([counts, [len(word.texts) for word in unlisted.values()]]),
            rows + Rows.of(unlisted.values(), rows.features.shape[1]),
        )

    def _unlisted(self, batch: Survey, sites: Indices, skip_crowds: bool) -> dict[int, Described]:
        """By site, for those that have candidates."""
        stretched: dict[int, str] = {}
        others: dict[int, str] = {}
        tokens = batch.tokens
        columns = (each.take(sites).tolist() for each in (tokens.starts, tokens.ends, batch.ids))
        for site, start, end, stand_in in zip(sites.tolist(), *columns, strict=True):
            if is_plain(word := tokens.folded[start:end]):
                (stretched if stand_in == STRETCHED else others)[site] = word
        if skip_crowds:
            others = self.surveyor.without_crowds(batch, others)
        described = ((site, self._describe(word, UNKNOWN)) for site, word in (stretched | others).items())
        return {site: candidates for site, candidates in described if candidates.texts}
