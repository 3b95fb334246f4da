"""Opens a bundle of format 1, by laying what its user trained over the shipped bundle."""

import orjson

from normalizer.bundle.files import Bundle
from normalizer.bundle.pairs import taught_pairs


def from_format_1(old: Bundle, shipped: Bundle) -> Bundle:
    if old.recipe == "paper":  # it lacks only the language's lists
        return shipped.with_files(old.files)
    # Its networks read features that are no longer computed. They were the shipped ones, nudged.
    taught = orjson.dumps(taught_pairs(old.json("pairs.json.gz"), shipped))
    return shipped.with_files({"merges.json": old.read("merges.json"), "taught.json": taught})
