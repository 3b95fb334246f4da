"""Reads the word lists that users bring."""

import re
from pathlib import Path

import orjson

from normalizer.errors import OptionError

# A comment, and the line in which Excel names its delimiter.
_NOT_DATA = ("#", "sep=,", "sep=;")
# A tab, or an arrow or equals sign as a person types it, or a comma or semicolon as a spreadsheet saves it.
_REPLACEMENT = re.compile(
    r""""?([^\t",;=]+?)"?\s*(?:(?:\t|->|=>?)\s*"?([^\t]*?)"?|[,;]\s*(?:"(.*)"|([^,;\t]*?))[\s,;]*)"""
)
_SPACES = re.compile(r"\s+")
_HEADER = re.compile(
    r"\W*(word|form|slang|term|original|from)\W+(replacement|text|meaning|standard|to)\W*", re.IGNORECASE
)


def _user_lines(path: str | Path) -> list[tuple[int, str]]:
    try:
        lines = Path(path).read_text(encoding="utf-8-sig").splitlines()
    except OSError as error:
        raise OptionError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise OptionError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    numbered = enumerate((line.strip() for line in lines), 1)
    return [
        (number, line) for number, line in numbered if line.strip(",;") and not line.startswith(_NOT_DATA)
    ]


def read_words(path: str | Path) -> list[str]:
    """Read a keep list: words or phrases, apart by line breaks, tabs or commas."""
    entries = (
        entry for _, line in _user_lines(path) for entry in re.split(r'[\t,;"]', line.partition(" # ")[0])
    )
    return [" ".join(entry.split()) for entry in entries if entry.strip()]


def read_replacements(path: str | Path) -> dict[str, str]:
    """Read lines of a word, a tab (or a comma) and its replacement; or one JSON object."""
    lines = _user_lines(path)
    if lines and lines[0][1].startswith("{"):
        return _json_replacements(path, "\n".join(line for _, line in lines))
    replacements: dict[str, str] = {}
    for number, line in lines[1:] if lines and _HEADER.fullmatch(lines[0][1]) else lines:
        match = _REPLACEMENT.fullmatch(_SPACES.sub(_one_space, line).partition(" # ")[0])
        if not match or not (text := " ".join((match[2] or match[3] or match[4] or "").split())):
            raise OptionError(f"{path}, line {number}: expected a word, a tab and its replacement.")
        if replacements.setdefault(word := match[1].lower(), text) != text:
            raise OptionError(f"{path}, line {number}: {word!r} already has another replacement. Keep one.")
    return replacements


def _one_space(match: re.Match[str]) -> str:
    return "\t" if "\t" in match[0] else " "


def _json_replacements(path: str | Path, content: str) -> dict[str, str]:
    try:
        return {word.lower(): text for word, text in orjson.loads(content).items()}
    except orjson.JSONDecodeError as error:
        raise OptionError(f"{path} is not valid JSON: {error.msg}.") from error
