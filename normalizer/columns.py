"""Takes a batch in any of the forms that Python's data tools have for a column of text."""

from collections.abc import Iterable, Mapping
from typing import Any

# Each makes Python's own strings, far more quickly than iterating does: Arrow, Polars, then pandas and NumPy.
_TO_LIST = ("to_pylist", "to_list", "tolist")


def as_strings(values: Any) -> list[Any]:
    """A new list of strings, with None for each missing value."""
    if isinstance(values, str | bytes):
        raise TypeError("Expected a list of strings, and got one string. For one post, use normalize().")
    strings = _listed(values)
    if set(map(type, strings)) <= {str, type(None)}:
        return strings
    return [_as_string(value, place) for place, value in enumerate(strings)]


def _listed(values: Iterable[Any]) -> list[Any]:
    if type(values) is list:
        return values.copy()
    if isinstance(values, Mapping) or len(getattr(values, "shape", ())) > 1:
        raise TypeError(
            f"Expected one column of strings, and got a whole {type(values).__name__}. "
            'Pass the column with the text, as in posts["text"].'
        )
    convert = next(filter(None, (getattr(type(values), name, None) for name in _TO_LIST)), list)
    return convert(values)


def _as_string(value: Any, place: int) -> str | None:
    if hasattr(value, "as_py"):  # one of Arrow's
        value = value.as_py()
    if isinstance(value, str):
        return str(value)
    if value is None or type(value).__name__ == "NAType" or value != value:
        return None
    raise TypeError(
        f"Item {place} is of type {type(value).__name__}, and not a string or a missing value. "
        "Read the column as text, as with dtype=str."
    )
