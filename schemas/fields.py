"""Finding and checking values in parsed JSON, which may hold anything anywhere."""

from collections.abc import Iterable
from typing import Any

from schemas.errors import Reason, Unreadable
from schemas.post import Fields

Place = tuple[Any, Any]  # an object or array, and a key or index in it

# How R, databases, pandas and spreadsheets write an empty cell.
NO_VALUE = frozenset(
    {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "\\N", "NULL", "null", "None", "NaN", "nan", "-"}
)
JSON_TYPES = {dict: "an object", list: "an array", bool: "a boolean", type(None): "null", str: "a string"}


class InexactId(Exception):
    """An id was parsed as a float, so the record must be parsed again to keep its digits."""


def wrong_type(what: str, value: Any, expected: str) -> Unreadable:
    found = JSON_TYPES.get(type(value), "a number")
    return Unreadable(Reason.WRONG_TYPE, f"{what} is {found}, not {expected}")


def as_text(value: Any) -> str:
    if type(value) is str:
        return value
    raise wrong_type("the text", value, "a string")


def as_id(value: Any) -> str | None:
    if type(value) is str:
        return value or None
    if type(value) is int:
        return str(value)
    if value is None:
        return None
    if type(value) is float:
        raise InexactId
    if isinstance(value, float):  # from the second parse, and prints as it was written
        return str(value)
    if type(value) is dict and len(value) == 1 and (wrapped := value.get("$numberLong") or value.get("$oid")):
        return as_id(as_text(wrapped))  # MongoDB's export
    raise wrong_type("the id", value, "a string or a number")


def id_if_any(value: Any) -> str | None:
    """For where an odd id is no reason to refuse the record."""
    try:
        return as_id(value)
    except Unreadable:
        return None


def as_author(value: Any) -> str | None:
    """From an id, or from an account that has one. Unlike a post's id, an odd one is no fault."""
    if type(value) is dict:
        value = value.get("id_str") or value.get("id") or value.get("did")
    if type(value) is str:
        return value or None
    return str(value) if type(value) is int else None


def take_lang(fields: Fields, key: str) -> str | None:
    """Remove and return a language tag. A list stays where it is, and gives English or else its first."""
    lang = fields.get(key)
    if type(lang) is str:
        del fields[key]
    elif type(lang) is list and lang and type(lang[0]) is str:
        lang = next((tag for tag in lang if type(tag) is str and tag.lower().split("-")[0] == "en"), lang[0])
    else:
        return None
    return None if (lang := lang.strip()) in NO_VALUE else lang


def child(fields: Fields, key: str) -> Fields:
    """The object under `key`, or an empty one."""
    value = fields.get(key)
    return value if type(value) is dict else {}


def children(fields: Fields, key: str) -> list[Fields]:
    """The objects in the array under `key`."""
    values = fields.get(key)
    return [value for value in values if type(value) is dict] if type(values) is list else []


def plain_name(name: str) -> str:
    """`Full Text`, `fullText` and `full_text` are one name."""
    return name.strip().lower().replace("_", "").replace(" ", "").replace("-", "")


def keys_named(keys: Iterable[str], names: Iterable[str]) -> dict[str, str]:
    """The key that spells each of `names`, where one does. An exact spelling beats a loose one."""
    keys = list(keys)
    loose = {plain_name(key): key for key in reversed(keys)}
    return {
        name: name if name in keys else loose[plain] for name in names if (plain := plain_name(name)) in loose
    }


def first_named(keys: Iterable[str], names: Iterable[str]) -> str | None:
    return next(iter(keys_named(keys, names).values()), None)


def locate(holder: Any, path: str) -> Place | None:
    """Where the value at a dotted path is. A number in the path is an index into an array."""
    head, _, rest = path.partition(".")
    key: str | int | None = None
    if type(holder) is dict:
        if path in holder:  # a flattened table has dots in its column names
            return holder, path
        if head not in holder and (whole := first_named(holder, [path])) is not None:
            return holder, whole
        key = head if head in holder else None
    elif type(holder) is list and head.isdecimal() and len(head) < 10 and int(head) < len(holder):
        key = int(head)
    if key is None:
        return None
    return locate(holder[key], rest) if rest else (holder, key)


def take(place: Place) -> Any:
    """Remove and return what `locate` found. Arrays stay whole, so that their indexes keep their meaning."""
    holder, key = place
    return holder.pop(key) if type(holder) is dict else holder[key]


def select(fields: Fields, paths: Iterable[str]) -> Fields:
    """The values at `paths`, each under its path."""
    return {path: place[0][place[1]] for path in paths if (place := locate(fields, path))}


def adopt(extra: Fields, envelope: Fields) -> None:
    """Add an envelope's fields to a post's. Those whose names are taken go under `envelope`."""
    clashes = {key: value for key, value in envelope.items() if key in extra}
    for key, value in envelope.items():
        extra.setdefault(key, value)
    if clashes:
        extra["envelope"] = {**clashes, "envelope": extra["envelope"]} if "envelope" in extra else clashes
