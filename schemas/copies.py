"""Finds copies of a post's text among its other fields, for those who may not keep the text."""

import html
import json
import re
from typing import Any

import orjson

from schemas.fields import plain_name

# Where sources keep a long, marked-up, earlier or quoted text: full_text, rawContent, text/plain.
TEXT_NAME = re.compile(
    r"^(?i:text)(?![a-z])|(?:(?<![A-Za-z])(?i:(?:full)?text|content|tweet|summary)|Text|Content)$"
)
NO_WORDING = re.compile(r"(?i:true|false|null|[\d.]*+)")
LINK = re.compile(r"https?://\S++")
TAG_LISTS = ("hashtags", "symbols")  # X calls a tag's name its text
IN_EACH_LANGUAGE = ("contentMap", "summaryMap")  # ActivityPub's
# A copy may be cut or added to, so pieces of this length are looked for. One under the least is in anything.
PIECE_CHARS, LEAST_PIECE_CHARS = 24, 12


class Copies:
    def __init__(self, text: str, text_field: str | None) -> None:
        self._text = text = text.strip()
        self._own_name = text_field and plain_name(text_field.rpartition(".")[2])
        last = max(0, len(text) - PIECE_CHARS)
        pieces = {text[start : start + PIECE_CHARS] for start in (0, last // 2, last)} - {""}
        frames = ["{}"] if len(text) >= LEAST_PIECE_CHARS else ['"{}"', ">{}<"]
        self._probes = {
            frame.format(each) for frame in frames for piece in pieces for each in _spellings(piece)
        }

    def without(self, value: Any) -> Any:
        """A copy in an object is left out. One in an array becomes null, so the rest keep their places."""
        if type(value) is dict:
            return {
                name: item if type(item) is str or name.endswith(TAG_LISTS) else self.without(item)
                for name, item in value.items()
                if not (self.is_one(item, name) if type(item) is str else name in IN_EACH_LANGUAGE)
            }
        if type(value) is list:
            return list(map(self.without, value))
        string = value.decode(errors="replace") if type(value) is bytes else value
        return None if type(string) is str and self.is_one(string) else value

    def is_one(self, string: str, name: str = "") -> bool:
        if name and self._names_a_text(name) and not NO_WORDING.fullmatch(string):
            return True
        may_be = 0 < min(len(self._text), PIECE_CHARS) <= len(string) and not LINK.fullmatch(string)
        if may_be and (string.strip() == self._text or any(map(string.__contains__, self._probes))):
            return True
        return string.startswith('{"') and self._is_in_json(string)

    def _names_a_text(self, name: str) -> bool:
        is_own = self._own_name and plain_name(name.rpartition(".")[2]) == self._own_name
        return bool(is_own or TEXT_NAME.search(name))

    def _is_in_json(self, string: str) -> bool:
        try:
            parsed = orjson.loads(string)
            return bool(self.without(parsed) != parsed)
        except orjson.JSONDecodeError:
            return False
        except RecursionError:
            return True


def _spellings(piece: str) -> list[str]:
    in_json = [json.dumps(piece, ensure_ascii=escaped)[1:-1] for escaped in (True, False)]
    return [piece, html.escape(piece), html.escape(piece, quote=False), *in_json]
