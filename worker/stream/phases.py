"""The states of a group member, and the moves between them."""

from enum import Enum, auto


class Phase(Enum):
    JOINING = auto()  # holds no partitions, and awaits the group's next assignment
    STANDING_BY = auto()  # was assigned none
    RESUMING = auto()  # holds partitions, and has yet to read its place in them from Kafka
    READING = auto()  # knows its place, and fetches
    PAUSED = auto()  # works through a slow fetch, and meanwhile polls only for news of the group
    LEAVING = auto()  # commits nothing more

    @property
    def knows_its_place(self) -> bool:
        return self in (Phase.READING, Phase.PAUSED)

    def then(self, phase: Phase) -> Phase:
        if phase not in (self, Phase.LEAVING, *MOVES[self]):
            raise RuntimeError(f"a member cannot go from {self.name} to {phase.name}")
        return phase


# Besides these, any phase may end in LEAVING. A rebalance leads to JOINING, and a lost write to RESUMING.
MOVES = {
    Phase.JOINING: (Phase.STANDING_BY, Phase.RESUMING),
    Phase.STANDING_BY: (Phase.JOINING,),
    Phase.RESUMING: (Phase.READING, Phase.JOINING),
    Phase.READING: (Phase.PAUSED, Phase.RESUMING, Phase.JOINING),
    Phase.PAUSED: (Phase.READING, Phase.RESUMING, Phase.JOINING),
    Phase.LEAVING: (),
}
