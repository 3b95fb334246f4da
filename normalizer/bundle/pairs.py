"""Word pairs, and which of them come from a user's own posts."""

from collections import Counter
from collections.abc import Mapping

from normalizer.bundle.files import Bundle

# How often each word became each text, itself included.
type Pairs = Mapping[str, Mapping[str, int]]

# Posts that account for this share of the shipped bundle's words include the public ones.
_INCLUDED_FROM = 0.9


def taught_pairs(own: Pairs, shipped: Bundle) -> Pairs:
    """What the public posts add is taken away: the ranker has weighed that, and it would drown the rest."""
    public = {word: Counter(counts) for word, counts in shipped.json("pairs.json.gz").items()}
    taught = {word: Counter(counts) for word, counts in own.items()}
    if sum(counts <= taught.get(word, Counter()) for word, counts in public.items()) >= _INCLUDED_FROM * len(
        public
    ):
        taught = {
            word: rest for word, counts in taught.items() if (rest := counts - public.get(word, Counter()))
        }
    return taught
