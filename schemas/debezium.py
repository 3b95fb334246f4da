"""Debezium's change events, whose rows are flat records."""

from typing import Any

from schemas.fields import id_if_any, locate
from schemas.flat import Layout
from schemas.post import Deletion, Fields

# Its transform that flattens an event to the row adds this.
DELETED_MARK = "__deleted"


def is_event(fields: Fields) -> bool:
    """The row is under `after`, which is null or left out where there is no longer one."""
    return fields.get("op") in ("c", "r", "u", "d", "t", "m") and ("after" in fields or "source" in fields)


def is_delete(event: Fields) -> bool:
    return event["op"] == "d" and ("before" in event or type(event.get("source")) is dict)


def is_deleted_row(fields: Any) -> bool:
    return type(fields) is dict and fields.get(DELETED_MARK) in ("true", True)


def deletion(row: Fields, layout: Layout, id_field: str | None) -> Deletion:
    """From a row that holds no post, as some databases give only the key of the row that was."""
    path = id_field.rpartition("after.")[2] if id_field else layout.id
    place = locate(row, path) if path else None
    return Deletion.of(id_if_any(place[0][place[1]]) if place else None, layout.platform_of(row))
