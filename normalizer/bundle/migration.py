"""Opens a bundle of format 1, by laying what its user trained over the shipped bundle."""

from collections.abc import Mapping

import orjson

from normalizer.bundle.files import Bundle

# How often each word became each text, itself included.
type Pairs = Mapping[str, Mapping[str, int]]


def taught_file(own: Pairs, shipped: Bundle) -> dict[str, bytes]:
    """The user's word pairs. Those of the public posts alone are left out: the ranker has weighed them."""
    public = shipped.json("pairs.json.gz")
    taught = {word: counts for word, counts in own.items() if counts != public.get(word)}
    return {"taught.json": orjson.dumps(taught, option=orjson.OPT_SORT_KEYS)}


def from_format_1(old: Bundle, shipped: Bundle) -> Bundle:
    if old.recipe == "paper":  # it lacks only the language's lists
        return shipped.with_files(old.files)
    # Its networks read features that are no longer computed. They were the shipped ones, nudged.
    return shipped.with_files(
        {"merges.json": old.read("merges.json"), **taught_file(old.json("pairs.json.gz"), shipped)}
    )
