"""The delete record: a post that its source has withdrawn. `json/delete.schema.json` describes it."""

from typing import NamedTuple

from schemas.errors import Reason, Unreadable
from schemas.output import dump_json
from schemas.post import Deletion
from schemas.records import RawRecords

DELETE_VERSION = 1
MAX_ID_BYTES = 1000  # so that the record fits any topic that a worker accepts


class DeleteRecord(NamedTuple):
    key: bytes
    value: bytes


def delete_record(deletion: Deletion, records: RawRecords, origin: int, index: int) -> DeleteRecord:
    """Keyed by the post's id, so that a compacted topic keeps one for every post."""
    if deletion.id is None:
        raise Unreadable(Reason.NO_ID, "the delete notice names no post; check --id-field")
    if len(key := deletion.id.encode()) > MAX_ID_BYTES:
        raise Unreadable(Reason.TOO_LARGE, f"the id of a deleted post has over {MAX_ID_BYTES:,} bytes")
    place = {"partition": records.partitions[origin], "offset": records.offsets[origin], "index": index}
    fields = {"schema": DELETE_VERSION, "platform": deletion.platform, "id": deletion.id}
    return DeleteRecord(key, dump_json(fields | {"source": {"topic": records.topic} | place}))
