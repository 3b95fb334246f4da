"""Links, mentions and e-mail addresses."""

import re
from collections.abc import Callable, Iterator, Mapping

from normalizer.errors import OptionError
from normalizer.languages import Language

DEFAULTS = {"url": "HTTPURL", "mention": "@USER", "email": "EMAIL"}

# A link with no scheme and no www ends its host in one of the first, or has a path and one of either.
_SURE_ENDINGS = r"com|org|net|edu|gov|io|co\.uk|org\.uk|bsky\.social"
_OTHER_ENDINGS = (
    r"ly|co|me|be|gl|gg|tv|it|to|us|de|uk|fr|ca|au|in|eu|fm|ai|st|ws|nl|es|ru|jp|app|dev|info|social"
)
_HOST = r"[a-z0-9](?:[a-z0-9-]|\.(?=[a-z0-9]))"
# What ends a link: a space, a quote, markup, the end of a post, or a script that is written without spaces.
_OF_A_LINK = r"[^\s\x00-\x1f\"<>(){}|\[\]“”`\\…\u2600-\u9fff\uff00-\uffef\U0001f000-\U0001faff]"
_REST = rf"(?:(?!&\#\d|&[lg]t;|&quot;|['’]s\b){_OF_A_LINK}|\({_OF_A_LINK}*+\))*(?<![.,!?:;'’*~])"
_ANY = rf"""
    (?P<url> https?://t\.co/[a-z0-9]++ | https?://(?={_OF_A_LINK}){_REST} )
    | (?<![\w.+-]) (?P<email> [\w.+-]{{1,64}}+@{_HOST}{{1,250}}\.[a-z]{{2,}}\b )
    | (?:(?<![\w!\#$%&*@＠])|(?<=\bRT)|(?<=[!&*@])(?=.\w{{4}})) (?P<mention>
        [@＠](?=_*+[^\W_])\w++(?!://)
        (?:(?:@[\w.-]*\w)++ | (?:[.-][a-z0-9]++){{0,9}}\.(?:{_SURE_ENDINGS}|social)\b)? )
    | (?<![\w/]) (?P<mention_> /?u/[\w-]{{3,20}}+ )
    | (?<![\w@\#$./-]) (?P<url_>
        (?: www\.{_HOST}*+ | {_HOST}{{0,250}}\.(?:(?:{_SURE_ENDINGS})\b(?![@-])|(?:{_OTHER_ENDINGS})(?=/\w)) )
        (?:\.[a-z]{{2}}\b)? (?::\d+)? (?:[/?](?={_OF_A_LINK}){_REST}|/)? )"""
# Only a run of characters that holds one of these is searched.
_SIGN = re.compile(r"[@＠/.](?:(?<!\.)|(?=[A-Za-z]{2}))")
_SPACE = re.compile(r"\s|\Z")


def checked_placeholders(own: Mapping[str, str] | None, language: Language) -> dict[str, str]:
    own = {} if own is None else own
    if not isinstance(own, Mapping) or not all(isinstance(text, str) for text in own.values()):
        raise OptionError('`placeholders` takes a dict of strings, such as {"url": "http"}.')
    if unknown := own.keys() - DEFAULTS.keys():
        raise OptionError(f"There is no placeholder {unknown.pop()!r}. They are: {', '.join(DEFAULTS)}.")
    if any(map(language.has_slur, own.values())):
        raise OptionError("A placeholder holds a slur, which tweetnorm never writes.")
    return DEFAULTS | dict(own)


def finder(placeholders: Mapping[str, str]) -> Callable[[str], Iterator[tuple[int, int, str]]]:
    search = re.compile(_ANY, re.IGNORECASE | re.VERBOSE).finditer

    def find(text: str) -> Iterator[tuple[int, int, str]]:
        end = 0
        while sign := _SIGN.search(text, end):
            start = max(text.rfind(" ", end, sign.start()), end)
            end = (_SPACE.search(text, sign.end()) or sign).start()
            for match in search(text, start, end):
                yield *match.span(), placeholders[str(match.lastgroup).rstrip("_")]

    return find
