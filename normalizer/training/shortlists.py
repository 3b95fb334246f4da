"""Works out the candidates of the lexicon's words once, and keeps those that have any chance."""

from collections.abc import Iterable, Sequence

import numpy as np

from normalizer.bundle import Arrays, pack
from normalizer.bundle.pairs import Pairs
from normalizer.engine.features import Describer
from normalizer.engine.lexicon import STAND_INS
from normalizer.engine.ranker import Ranker, chances
from normalizer.engine.shortlists import Described, Rows, word_features
from normalizer.text.tokens import Indices
from normalizer.training.network import Choices
from normalizer.training.progress import progress

# A candidate with less chance than this, context aside, is not worth ranking in context.
MIN_CHANCE = 0.02
# Unless it is listed, or was met several times (ten times the log of that): 2 is seldom too.
KEPT_FROM = {"slang_sure": 1, "slang_maybe": 1, "variant": 1, "pair_count": 15, "label_count": 13}
# So that the few commonest words do not drown the many rare ones.
MAX_WORD_WEIGHT = 5


def _rows(described: Sequence[Described], describer: Describer) -> tuple[Rows, Indices]:
    """With how many each word has."""
    rows = Rows.of(described, len(word_features(describer.lexicon.language)))
    return rows, np.array([len(found.texts) for found in described], np.intp)


def word_choices(outcomes: Pairs, describer: Describer) -> Choices:
    """A choice for each distinct word, without its contexts."""
    words = zip(outcomes, describer.lexicon.ids_of(outcomes), strict=True)
    described = {word: found for word, word_id in words if (found := describer.describe(word, word_id)).texts}
    seen = {word: sum(outcomes[word].values()) for word in described}
    shares = [
        outcomes[word].get(text, 0) / seen[word] for word in described for text in described[word].texts
    ]
    rows, counts = _rows(list(described.values()), describer)
    weights = np.array([min(count, MAX_WORD_WEIGHT) for count in seen.values()], np.float32)
    return Choices(rows.features.astype(np.float32), np.array(shares, np.float32), counts, weights)


def shortlist_files(word_ids: Iterable[int], describer: Describer, prior: Arrays) -> dict[str, bytes]:
    """The files of `Shortlists`, filled in for `word_ids`, which ascend."""
    words, names = describer.lexicon.words, word_features(describer.lexicon.language)
    listed = progress([word_id for word_id in word_ids if word_id >= len(STAND_INS)], "candidates")
    described = {each: found for each in listed if (found := describer.describe(words[each], each)).texts}

    rows, counts = _rows(list(described.values()), describer)
    owners = np.arange(len(counts)).repeat(counts)
    chance = chances(
        Ranker(prior, names).scores(rows.features.astype(np.float32)), counts.cumsum() - counts, owners
    )
    is_listed = (rows.features[:, list(map(names.index, KEPT_FROM))] >= list(KEPT_FROM.values())).any(1)
    order = np.lexsort((-chance, owners))
    kept = order[((chance >= MIN_CHANCE) | is_listed)[order]]
    texts, places = np.unique(rows.texts[kept], return_inverse=True)
    arrays = {
        "owners": np.array(list(described), np.int32)[owners[kept]],
        "chances": (100 * chance[kept]).astype(np.int8),
        "texts": places.astype(np.int32),
        "outer_words": rows.outer_words[kept],
        "features": rows.features[kept],
    }
    return {"shortlists.txt": "\n".join(texts).encode(), "shortlists.npz": pack(arrays, compress=True)}
