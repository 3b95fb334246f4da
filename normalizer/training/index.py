"""Works out the perfect hash of `WordIndex`."""

from collections.abc import Sequence

import numpy as np

from normalizer.bundle import Arrays
from normalizer.engine.index import BUCKET_BITS, buckets_of, hash_lines, slots_of
from normalizer.text.alphabet import Alphabet

# A fuller table is smaller, and takes longer to fill.
LOAD = 0.93


def build_index(words: Sequence[str], first_id: int, alphabet: Alphabet) -> Arrays:
    """Each bucket tries one pilot after another until its words all land on free slots."""
    hashes = hash_lines(alphabet.encode("".join(f"{word}\n" for word in words)))
    buckets, size = buckets_of(hashes), int(len(words) / LOAD) | 1
    pilots, entries = np.ones(1 << BUCKET_BITS, np.uint16), np.zeros(size, np.uint64)
    is_taken, crowds = np.zeros(size, np.bool_), np.bincount(buckets)[buckets]

    for crowd in np.unique(crowds)[::-1]:  # the largest buckets go first, while there is room
        members = np.flatnonzero(crowds == crowd)
        waiting = members[buckets[members].argsort(kind="stable")].reshape(-1, crowd)  # (buckets, crowd)
        for pilot in range(1, 1 << 16, 2):
            slots = slots_of(hashes[waiting], np.array(pilot, np.uint64), np.array(size, np.uint64))
            is_first = np.zeros(slots.shape, np.bool_)
            is_first.flat[np.unique(slots, return_index=True)[1]] = True
            fits = (is_first & ~is_taken[slots]).all(1)
            placed, waiting = waiting[fits], waiting[~fits]
            pilots[buckets[placed]], is_taken[slots[fits]] = pilot, True
            entries[slots[fits]] = hashes[placed] ^ (placed + first_id).astype(np.uint64)
            if not len(waiting):
                break
        else:
            raise RuntimeError(f"The index has no room for {[words[each] for each in waiting[0].tolist()]}.")
    return {"pilots": pilots, "entries": entries}
