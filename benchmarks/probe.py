"""Times one tool in this process: `probe TOOL POSTS.json BATCH_SIZE MODEL` prints its CPU seconds.

Imports are local, since ekphrasis lives in another environment than tweetnorm.
"""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

# Handles every post once, and returns the size of what it made, so that no result can stay lazy.
Work = Callable[[], int]


def tweetnorm(posts: list[str], size: int, model: str, enable: Iterable[str] = ()) -> Work:
    from normalizer import Normalizer

    normalizer = Normalizer(model, enable=enable)
    results: Iterator[Any]
    if size == 1:
        results = map(normalizer.normalize, posts)
    else:
        batches = [posts[first : first + size] for first in range(0, len(posts), size)]
        results = (result for batch in batches for result in normalizer.normalize_batch(batch))
    return lambda: sum(len(result.normalized) + len(result.edits) for result in results)


def ekphrasis(posts: list[str], size: int, model: str) -> Work:
    from benchmarks.peers.slang import normalize

    return lambda: sum(map(len, map(normalize, posts)))


def tweetnorm_preparing(posts: list[str], size: int, model: str) -> Work:
    return tweetnorm(posts, size, model, ["repair", "hashtag", "placeholder", "emoji"])


def ekphrasis_preparing(posts: list[str], size: int, counted: str) -> Work:
    from benchmarks.peers.preparing import preparer

    prepare = preparer(Path(counted))
    return lambda: sum(map(len, map(prepare, posts)))


def crfsuite(posts: list[str], size: int, model: str) -> Work:
    """The paper's features and one call of the tagger. Tokens and parts of speech are given for free."""
    from normalizer.bundle import load_bundle
    from normalizer.languages import load_language
    from normalizer.paper.model import detector_features
    from normalizer.paper.pos import open_tagger
    from normalizer.paper.rules import Rules

    bundle = load_bundle("paper")
    language = load_language(bundle)
    tokens = language.tokenize(posts)
    rules = Rules(language, frozenset(bundle.lines("vocabulary.txt")), bundle.json("abbreviations.json"))
    weights = bundle.read("detector.crfsuite")  # the tagger reads them in place
    tagger, cases = open_tagger(weights), tokens.cases().tolist()
    ready = [(list(map(tokens.key, post)), cases[post.start : post.stop]) for post in tokens.posts()]

    def work(_kept_alive: bytes = weights) -> int:
        features = (detector_features(keys, cases, "N" * len(keys), rules) for keys, cases in ready)
        return sum(len(tagger.tag(each)) for each in features)

    return work


def main(tool: str, path: str, size: str, model: str) -> None:
    posts = json.loads(Path(path).read_bytes())
    started = time.process_time()
    work = globals()[tool](posts, int(size), model)
    loaded = time.process_time()
    made = work()
    print(json.dumps({"load": loaded - started, "work": time.process_time() - loaded, "made": made}))


if __name__ == "__main__":
    main(*sys.argv[1:])
