"""What one record may hold and give. Each limit is well above real use; past it a record is a dead letter."""

from typing import NamedTuple

MIB = 2**20
MAX_RECORD_BYTES = 16 * MIB  # a twarc page is about 400 kB
MAX_POST_CHARS = 100_000  # X allows 25,000
MAX_ENVELOPES = 8
# Every retweet of a page makes a copy of its original's text.
MAX_RECORD_CHARS = MAX_RECORD_BYTES


class Allowance(NamedTuple):
    """It grows with a record's size, so that a small record cannot cost what a large one does."""

    posts: int
    effort: int  # in words that the normalizer has to rank
    output_bytes: int

    @property
    def searched_bytes(self) -> int:
        """To look through fields for copies of the text costs far more than to write them."""
        return self.output_bytes // 8

    @classmethod
    def of(cls, record_bytes: int) -> Allowance:
        mebibytes = max(record_bytes / MIB, 1)
        return cls(
            min(int(20_000 * mebibytes), 100_000),  # X's largest page has 500
            int(60_000 * mebibytes),
            min(int(32 * MIB * mebibytes), 128 * MIB),
        )


LEAST_ALLOWANCE = Allowance.of(0)
