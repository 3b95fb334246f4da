"""Turns labelled posts of every kind into the choices that the ranker learns from."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from normalizer.bundle import Arrays, Bundle
from normalizer.bundle.pairs import Pairs
from normalizer.engine.features import Describer
from normalizer.engine.lexicon import Lexicon
from normalizer.engine.proposers import Lists
from normalizer.engine.shortlists import word_features
from normalizer.engine.sites import SiteFinder, ranker_features
from normalizer.engine.spelling import Speller
from normalizer.errors import CorpusError
from normalizer.languages import Language, load_language
from normalizer.text.tokens import Tokens
from normalizer.training.corpus import Marked, aligned, count_labels, count_pairs, folds
from normalizer.training.network import Choices, fit
from normalizer.training.noise import Noise, ambiguous_words
from normalizer.training.progress import progress
from normalizer.training.shortlists import shortlist_files, word_choices
from normalizer.training.texts import Texts, variants

FOLDS = 10
# Each held-out post is spoiled this many times.
SPOILINGS = 2

# The right text by token; None where every word is right as it stands.
type Gold = Mapping[int, str] | None


class Base:
    """A bundle's base, opened for describing words."""

    def __init__(self, bundle: Bundle) -> None:
        self.bundle, self.language = bundle, load_language(bundle)
        self.language.settings["engine"]["foreign_below"] = self.language.settings["training"][
            "foreign_below"
        ]
        self.lexicon = Lexicon(bundle, self.language)
        self._speller, self._variants = Speller(self.lexicon), variants(self.language)
        self._mined, self._change_odds = bundle.json("mined.json.gz"), bundle.json("change_odds.json")

    def describer(self, pairs: Pairs, labels: Pairs, with_variants: bool = True) -> Describer:
        lists = Lists(pairs, labels, self._mined, self._variants if with_variants else {})
        return Describer(self.lexicon, self._speller, lists, self._change_odds)


@dataclass(frozen=True, slots=True)
class Lessons:
    """The choices of each kind of post, by fold, and the network that shortlists candidates."""

    choices: dict[str, list[Choices]]
    prior: Arrays


def _choices(finder: SiteFinder, names: Sequence[str], tokens: Tokens, gold: Gold) -> Choices:
    batch = finder.surveyor.survey(tokens)
    places = finder.changeable(batch)
    parts = [Choices.none(len(names))]
    for sites in finder.describe(batch, places if gold is None else places[np.isin(places, list(gold))]):
        right = np.array([(gold or {}).get(token) for token in sites.tokens.tolist()], object)
        targets = (sites.texts == right[sites.owners]).astype(np.float32)
        weights = np.ones(len(right), np.float32)
        parts.append(Choices(sites.features, targets, np.bincount(sites.owners), weights))
    return Choices.join(parts)


def _without_plain_noise(choices: Choices, language: Language) -> Choices:
    """Even edited text has other spellings, dialect and typos, which are no examples to leave."""
    if not len(choices.counts):
        return choices
    of = dict(zip(ranker_features(language), choices.features.T, strict=True))
    respellings = language.settings["spelling"]["respellings"]
    is_listed = np.any(
        [of["slang_sure"], of["variant"], of["pair_share"] > 50, *map(of.__getitem__, respellings)], 0
    )
    is_plain = is_listed & (of["own_title"] + of["own_upper"] == 0) & (of["post_native"] > 3)
    return choices.select(np.flatnonzero(~np.logical_or.reduceat(is_plain, choices.layout()[0])))


def _plain_words(tokens: Tokens, base: Base, ambiguous: Container[str]) -> tuple[Tokens, Gold]:
    """Any other word of the dictionary is nearly always meant. Labels cover only those that look odd."""
    words = zip(tokens.words().tolist(), tokens.folded.split(), strict=True)
    return tokens, {
        token: word for token, word in words if word in base.lexicon.standard and word not in ambiguous
    }


def _recased(posts: Sequence[Marked]) -> Iterator[Marked]:
    """Public posts seldom shout or drop all capitals, and users' posts do."""
    for place, (text, gold) in enumerate(posts):
        recased = text.upper() if place % 4 == 0 else text.lower()
        if recased != text and len(recased) == len(text):
            yield Marked(recased, gold)


def gather(
    annotated: Sequence[Marked],
    base: Base,
    texts: Texts | None,
    to_leave: Mapping[str, Sequence[str]],
    start: Bundle | None,
) -> Lessons:
    """Each fold is described by the word pairs of the other folds.

    Otherwise every word would look familiar, and the ranker would learn to trust nothing else.
    `to_leave` has, by kind, posts in which no word is to change. With `start`, what
    that bundle knows of words is added to each fold's.
    """
    language = base.language
    known_pairs = start.json("pairs.json.gz") if start else {}
    known_labels = start.json("labels.json.gz") if start else {}
    splits = list(zip(folds(annotated, FOLDS), folds(texts.labelled if texts else [], FOLDS), strict=True))
    counted = [
        (known_pairs | count_pairs(others, language), known_labels | count_labels(other_labelled, language))
        for (others, _), (other_labelled, _) in splits
    ]
    # Words that no list has are most of what a stream brings, so some folds do without the variants.
    describers = [base.describer(*each, with_variants=fold % 3 != 1) for fold, each in enumerate(counted)]
    words = Choices.join(
        [
            word_choices(count_pairs([*own, *own_labelled], language), describer)
            for ((_, own), (_, own_labelled)), describer in zip(splits, describers, strict=True)
        ]
    )
    if not words.targets.any() and not start:
        raise CorpusError(
            "No change in these posts is one that could be learned from the others. Add more posts."
        )
    prior = fit(
        words, word_features(language), (48,), epochs=30, start=start.arrays("prior.npz") if start else None
    )

    held = [*texts.held_conversation, *texts.held_tweets[::2], *texts.held_edited] if texts else []
    informal = [*texts.held_conversation, *texts.held_tweets, *texts.held_finance] if texts else []
    ambiguous = ambiguous_words(base.lexicon, counted[0][1])
    noise = Noise(base.lexicon, counted[0], held)
    choices: dict[str, list[Choices]] = defaultdict(list)
    for fold, ((_, own), (_, labelled)) in enumerate(progress(splits, "folds")):
        posts: dict[str, tuple[Tokens, Gold]] = {"annotated": aligned(own, language)}
        if texts:
            edited, spoilable = texts.held_edited[fold::FOLDS], held[fold::FOLDS]
            spoiled = map(noise.spoil, [*spoilable * SPOILINGS, *map(noise.excerpt, spoilable)])
            # Posts about shares give only decoys: they are seldom noisy, and are not to seem so.
            shares = map(noise.spoil, texts.held_finance[fold::FOLDS] * SPOILINGS)
            decoys = (Marked(text, gold) for text, gold in shares if not any(gold.values()))
            posts |= {
                "labelled": aligned(labelled, language),
                "written": aligned(written := texts.written[fold::FOLDS], language),
                "recased": aligned(list(_recased([*labelled, *own, *written])), language),
                "plain": _plain_words(language.tokenize(informal[fold::FOLDS]), base, ambiguous),
                "synthetic": aligned([post for post in [*spoiled, *decoys] if post.gold], language),
                "edited": (language.tokenize([*edited, *map(noise.excerpt, edited)]), None),
            }
        posts |= {kind: (language.tokenize(each[fold::FOLDS]), None) for kind, each in to_leave.items()}
        ids = np.unique(np.concatenate([base.lexicon.identify(tokens) for tokens, _ in posts.values()]))
        bundle = base.bundle.with_files(shortlist_files(ids.tolist(), describers[fold], prior))
        finder = SiteFinder(bundle, base.lexicon, describers[fold].describe)
        for kind, (tokens, gold) in posts.items():
            found = _choices(finder, ranker_features(language), tokens, gold)
            choices[kind].append(
                _without_plain_noise(found, language) if kind in ("edited", "plain", "news") else found
            )
    return Lessons(choices, prior)
