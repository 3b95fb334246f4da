"""The base of `en`: all that is learned without annotated posts."""

import gzip
import html
from collections.abc import Mapping

import orjson

from normalizer import wordlists
from normalizer.bundle import Bundle, pack
from normalizer.en.association import Association
from normalizer.en.candidates import Lists, Pairs
from normalizer.en.description import Describer
from normalizer.en.lexicon import Lexicon
from normalizer.paper.pos import PosTagger
from normalizer.training import paper
from normalizer.training.association import count_association
from normalizer.training.lexicon import build_lexicon, lexicon_files
from normalizer.training.mining import learn_change_odds, mine_pairs
from normalizer.training.sources import PublicData

# One tweet in this many is left out of the counts, so that it is as new to training as a user's post.
HELD_OUT = 8


def split_tweets(data: PublicData) -> tuple[list[str], list[str]]:
    """The tweets that are counted, and the ones held out."""
    tweets = [html.unescape(tweet) for tweet in data.tweets()]
    return [tweet for place, tweet in enumerate(tweets) if place % HELD_OUT], tweets[::HELD_OUT]


def zipped_json(content: Mapping[str, object]) -> bytes:
    return gzip.compress(orjson.dumps(content, option=orjson.OPT_SORT_KEYS), mtime=0)


def build_base(data: PublicData, dictionary: list[str]) -> Bundle:
    posts, clusters = split_tweets(data)[0], data.clusters()
    files = lexicon_files(*build_lexicon(posts, dictionary, clusters, data.tagged()))
    lexicon = Lexicon(Bundle.of("en", files))
    mined = mine_pairs(lexicon, clusters, data.variant_pairs())
    tagging = paper.build_base(data, dictionary)
    tagger = PosTagger(tagging.read("pos.crfsuite"), frozenset(tagging.lines("vocabulary.txt")))
    files |= {
        "association.npz": pack(count_association(posts, lexicon, tagger)),
        "mined.json.gz": zipped_json(mined),
        "change_odds.json": orjson.dumps(learn_change_odds(lexicon, mined)),
    }
    return Bundle.of("en", files)


class Base:
    def __init__(self, bundle: Bundle) -> None:
        self.lexicon = Lexicon(bundle)
        self.association = Association(bundle.arrays("association.npz"))
        self.variants = wordlists.variants()
        self._mined = orjson.loads(gzip.decompress(bundle.read("mined.json.gz")))
        self._change_odds = orjson.loads(bundle.read("change_odds.json"))

    def describer(self, pairs: Pairs, with_variants: bool = True) -> Describer:
        lists = Lists(pairs, self._mined, self.variants if with_variants else {})
        return Describer(self.lexicon, lists, self._change_odds)
