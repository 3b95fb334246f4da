"""Finds copies of a post's text among its other fields, for those who may not keep the text."""

import html
import json
from functools import lru_cache
from typing import Any

from schemas.fields import plain_name

# Sources keep a long, cut, marked-up, earlier or quoted text under names that end so.
TEXT_ENDINGS = ("text", "content", "tweet")
# Of a text's start, this much is looked for, as a copy may be cut. A text under the least is in anything.
PROBE_CHARS, LEAST_PROBE_CHARS = 24, 12


@lru_cache(maxsize=1024)
def _names_a_text(ending: str) -> bool:
    name = plain_name(ending)
    return name.endswith(TEXT_ENDINGS) and not name.endswith("context")


def is_text_name(name: str, text_field: str | None) -> bool:
    own = text_field and plain_name(text_field.rpartition(".")[2])
    return _names_a_text(name[-16:]) or bool(own and plain_name(name.rpartition(".")[2]) == own)


class Copies:
    def __init__(self, text: str, text_field: str | None) -> None:
        self._text, self._text_field = text.strip(), text_field
        start = self._text[:PROBE_CHARS]
        in_json = [json.dumps(start, ensure_ascii=escaped)[1:-1] for escaped in (True, False)]
        spellings = {start, html.escape(start), html.escape(start, quote=False), *in_json}
        frames = ["{}"] if len(start) >= LEAST_PROBE_CHARS else ['"{}"', ">{}<"]
        self._probes = [frame.format(each) for frame in frames for each in spellings if start]

    def is_one(self, string: str) -> bool:
        if len(string) < len(self._text[:PROBE_CHARS]) or not self._text:
            return False
        return string.strip() == self._text or any(map(string.__contains__, self._probes))

    def without(self, value: Any) -> Any:
        """A copy in an object is left out. One in an array becomes null, so the rest keep their places."""
        if type(value) is dict:
            return {
                name: item if type(item) is str else self.without(item)
                for name, item in value.items()
                if type(item) is not str or not (is_text_name(name, self._text_field) or self.is_one(item))
            }
        if type(value) is list:
            return list(map(self.without, value))
        return None if type(value) is str and self.is_one(value) else value
