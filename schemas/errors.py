"""Why a record gives no posts and becomes a dead letter."""

from enum import StrEnum


class Reason(StrEnum):
    """A fixed set, so that reasons can be counted and used as metric labels."""

    BAD_ENCODING = "bad_encoding"
    BAD_JSON = "bad_json"
    BAD_ROW = "bad_row"
    UNSUPPORTED_FORMAT = "unsupported_format"
    NO_TEXT = "no_text"
    NO_ID = "no_id"
    WRONG_TYPE = "wrong_type"
    TOO_DEEP = "too_deep"
    TOO_LARGE = "too_large"
    OUTPUT_TOO_LARGE = "output_too_large"
    INTERNAL_ERROR = "internal_error"


class Unreadable(Exception):
    """A record cannot be used. `detail` goes into logs, so it never quotes the record."""

    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.detail} ({self.reason})"


def no_text(field: str | None = None) -> Unreadable:
    if field:
        return Unreadable(Reason.NO_TEXT, f"the record has no field {field} (--text-field)")
    return Unreadable(Reason.NO_TEXT, "the record has no text field; name it with --text-field")


class FormatError(ValueError):
    """Bytes are not one of our own records, or are of a later version than this release reads."""
