"""When a post was made: from the ways that sources write a time, to one way."""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any

from schemas.fields import child

IN_UTC = re.compile(r"\d{4}-\d\d-\d\dT(?!24)\d\d:\d\d:\d\d(?:\.(\d+))?(?:Z|\+00:00)", re.ASCII).fullmatch
# Ours are all of one width, so that they sort as text and a reader can tell the format from the first.
WIDTH = len("2024-10-26T10:00:00.000Z")
NUMBER = re.compile(r"\d+(?:\.\d+)?").fullmatch
LONGEST = 64
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# The years 2000 to 2099. Within them, a number's size tells its unit.
LIKELY_SECONDS = range(946_684_800, 4_102_444_800)
UNITS_IN_A_SECOND = (1, 10**3, 10**6, 10**9)


def as_time(value: Any) -> str | None:
    """RFC 3339 in UTC, to the millisecond. None for what is no time, or names no zone."""
    try:
        if type(value) is str and (usual := IN_UTC(value)):
            datetime.fromisoformat(value)  # there is no 30 February
            return value if len(value) == WIDTH else f"{value[:19]}.{usual[1] or '':0<3.3}Z"
        moment = _moment(value) if value else None
        if moment is None or moment.tzinfo is None:
            return None
        return moment.astimezone(UTC).isoformat(timespec="milliseconds")[:-6] + "Z"
    except ValueError, OverflowError:
        return None


def _moment(value: Any) -> datetime | None:
    if type(value) is dict:  # MongoDB's export
        value = child(value, "$date").get("$numberLong") or value.get("$date")
    if isinstance(value, int | float):
        return _since_1970(value)
    if type(value) is not str or len(value := value.strip()) > LONGEST:
        return None
    if NUMBER(value):
        return _since_1970(float(value) if "." in value else int(value))
    if value[:4].isdecimal():
        return datetime.fromisoformat(value.upper().replace(" UTC", "Z"))
    return _with_month_name(value)


def _since_1970(count: float) -> datetime | None:
    for units in UNITS_IN_A_SECOND:
        if int(count // units) in LIKELY_SECONDS:
            return EPOCH + timedelta(microseconds=count * 10**6 // units)
    return None


@lru_cache(maxsize=256)  # the posts of one second share it
def _with_month_name(text: str) -> datetime | None:
    """As in X's `Mon Mar 02 09:15:00 +0000 2020`."""
    from email.utils import parsedate_to_datetime  # short jobs do not pay for the import

    try:
        return parsedate_to_datetime(text.replace(" -0000", " +0000"))  # both are UTC
    except IndexError:
        return None
