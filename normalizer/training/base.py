"""The base of a ranked bundle: the lexicon, the statistics of words, and the context model."""

import numpy as np
import orjson

from normalizer.bundle import Bundle, pack, zipped_json
from normalizer.engine.lexicon import EDGE, Lexicon
from normalizer.engine.spelling import Speller
from normalizer.languages import language_files, load_language
from normalizer.text.tokens import Indices
from normalizer.training.cloze import build_vocabulary, make_exercises
from normalizer.training.collocations import count_collocations
from normalizer.training.context import ContextTrainer
from normalizer.training.corpus import Marked, aligned, count_pairs
from normalizer.training.hashtags import Counts, train_splitter
from normalizer.training.lexicon import build_lexicon
from normalizer.training.mining import learn_change_odds, mine_pairs
from normalizer.training.noise import ambiguous_words
from normalizer.training.ranked import with_ranker
from normalizer.training.sources import PublicData
from normalizer.training.texts import Texts, variants
from normalizer.training.verdicts import Judge

# Before and after the first ranker has labelled the ambiguous words.
EPOCHS = (2, 6)
# Below this chance of an edit, a word is taken to be meant as it stands.
MEANT_BELOW = 0.15


def build_statistics(data: PublicData, dictionary: list[str]) -> Bundle:
    bundle = Bundle.of("en", language_files("en"))
    language, clusters = load_language(bundle), data.clusters()
    texts = Texts.of(data, language)
    bundle = bundle.with_files(build_lexicon(language, texts, dictionary, clusters, data.tagged()))
    lexicon = Lexicon(bundle, language)
    speller = Speller(lexicon)
    mined = mine_pairs(lexicon, speller, clusters, data.variant_pairs())
    # Labelled posts count here: they hold the rare names, and a pair seen once is dropped.
    posts = texts.edited + texts.informal + [post.text for post in texts.labelled + texts.written]
    return bundle.with_files(
        {
            "collocations.npz": pack(count_collocations(language.tokenize(posts), lexicon)),
            "mined.json.gz": zipped_json(mined),
            "change_odds.json": orjson.dumps(learn_change_odds(lexicon, speller, mined, variants(language))),
            **train_splitter(Counts(lexicon, data), data.hashtags()),
        }
    )


def with_context(bundle: Bundle, data: PublicData) -> Bundle:
    """At first, only edited text is trusted to use "its", "ill" or "2" in its own sense.

    The network could then take the sound of news for that sense, so it learns again from the ranker's
    verdicts on the informal posts.
    """
    language = load_language(bundle)
    lexicon, texts = Lexicon(bundle, language), Texts.of(data, language)
    ambiguous = ambiguous_words(lexicon, count_pairs(texts.labelled, language))
    unlabelled = [Marked(post, {}) for post in texts.edited + texts.informal]
    tokens, labels = aligned(unlabelled + texts.labelled, language)
    vocabulary = build_vocabulary(lexicon, data.clusters(), ambiguous)
    trainer, ids = ContextTrainer(vocabulary), lexicon.identify(tokens)
    is_informal = np.arange(len(ids)) > tokens.boundaries()[len(texts.edited)]
    is_doubtful = is_informal & np.isin(ids, lexicon.ids_of(ambiguous))

    def learn(meant: Indices, epochs: int) -> None:
        # The ranker learns from the labelled words, and must meet them as the network meets any new one.
        exercises = make_exercises(tokens, lexicon, vocabulary, meant)
        trainer.train(exercises.without(list(labels)), epochs)

    learn(np.where(is_doubtful, EDGE, ids), EPOCHS[0])
    first = with_ranker(
        data.annotated(), bundle.with_files({"context.npz": pack(trainer.arrays())}), data, cautious=False
    )

    _, noisiness, readings = Judge(first).verdicts(tokens)
    meant = np.where(is_doubtful & (noisiness >= MEANT_BELOW), EDGE, ids)
    read = {
        token: text for token, text in readings.items() if is_doubtful[token] and text in lexicon.standard
    }
    meant[list(read)] = [lexicon.standard[text] for text in read.values()]
    learn(meant, EPOCHS[1])
    return bundle.with_files({"context.npz": pack(trainer.arrays())})


def build_base(data: PublicData, dictionary: list[str]) -> Bundle:
    return with_context(build_statistics(data, dictionary), data)
