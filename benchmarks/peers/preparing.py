"""ekphrasis doing the jobs of our four preparing rules, and its slang. The emoji library does the emoji."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import emoji
from ekphrasis.classes import segmenter
from ekphrasis.classes.preprocessor import TextPreProcessor

from benchmarks.peers.slang import slangdict, tokenize


def preparer(posts: Path) -> Callable[[str], str]:
    """Its splitter gets the counts of these posts, in place of those that it would download."""
    words = re.findall("[a-z]+", posts.read_text().lower())
    counts = {1: Counter(words), 2: Counter(map("_".join, pairwise(words)))}
    segmenter.read_stats = lambda corpus, size: counts[size]
    process = TextPreProcessor(
        normalize=["url", "email", "user"],
        fix_bad_unicode=True,
        unpack_hashtags=True,
        tokenizer=tokenize,
        dicts=[slangdict],
        mode="fast",
    ).pre_process_doc
    return lambda text: emoji.demojize(" ".join(process(text)))
