"""Settles the punctuation whose meaning depends on its place: links, code, markup and escapes."""

import re

from normalizer.text import alphabet

# What a span is overwritten with. The first joins it to the words beside it, so that none of them is edited.
PROTECTED, _SYMBOL, _LINE_BREAK, _EMPHASIS = b"_", alphabet.SYMBOL.encode(), b"\n", b" "

_FACE = r"(?<=\D.)['^-]?(?:[DPOSXBCVLdposxbcv3]{1,9}(?![W])|[*/\\|$@<>](?![W])|(?<=-)(?=[()]))"
_BEFORE_LINK = r'(?:[\s"-]|\#[W]++)*+http'
_TO_POST_END = r"(?=\ \x01)"

# Matched on folded text: ~ is a foreign letter, [ a backtick, ] a tilde, { an ellipsis, ` a joiner and
# \x01 the end of a post. [W] is any character of a word. The first row that matches wins. Each begins with a
# plain character, which lets the engine skip ahead, and none backtracks over a run.
_SPANS = [
    (PROTECTED, r':(?://|(?<=\b[A-Za-z]:)\\)[^\s"\x01]*+'),  # the rest of a URL or a path
    (
        PROTECTED,
        rf"""\.(?! \ (?!\w\.) ) (?<=[^.]\.) (?:
            (?=[W]) (?:[W-]++ (?::\d++)? [/?\#][^\s"\x01]++)?                     # U.S., 3.5, example.com/u?r
          | (?<=[ (][A-Za-z]\.) (?:\ [A-Za-z]\.)++                               # U. S.
          | (?<=[W]\.) \.++ (?={_BEFORE_LINK} | (?<=[^\x01]{{130}})\s*+\x01)    # a post that was cut short
        )""",
    ),
    *(  # the same, with an ellipsis
        (PROTECTED, rf"{mark}(?<=[W]{mark})(?={_BEFORE_LINK}|[\s\"]*+\x01)")
        for mark in (r"\{", r"&\#8230;", "&hellip;", r"\\u2026")
    ),
    (PROTECTED, rf"\[\[\[[^\x01]*?(?:\[\[\[|{_TO_POST_END})"),  # fenced code
    (PROTECTED, r"\]\]\]\w*+\n[^\]\x01]*+\]\]\]"),
    (PROTECTED, r"\n(?<=\n\n)(?:\ {4}[^\n\x01]*+(?:\n(?=\ {4}))?)++"),  # indented code
    (PROTECTED, r"\[\[(?<![W]..)[^\n\x01]+?\[\["),  # inline code
    (PROTECTED, r"\[(?<![W].)[^\[\n\x01]++\[(?![W])"),
    (PROTECTED, rf"<(?:code|pre)[ >][^\x01]*?(?:</(?:code|pre)>|{_TO_POST_END})"),
    (_LINE_BREAK, r"\\\\?(?:r\\\\?)?n"),
    (_LINE_BREAK, r"<(?i:br\ ?/?|/?p)>"),
    (_SYMBOL, r"'(?:(?![W])|(?<![W\\]'))"),  # a quote, not an apostrophe
    (_SYMBOL, r"&(?:lt;3++(?!\w)|(?:lt|gt|quot|nbsp);)"),
    (_SYMBOL, r"&amp;(?!\#|apos|rsquo)(?:(?<![W]&amp;)|(?![W]))"),  # but not R&amp;D
    (_SYMBOL, r"&\#(?!0*39;|146;|821[67];)\d++;"),  # nor a broken apostrophe
    (_SYMBOL, r"<(?:/?3++(?!\w)|/?[a-z]\w*+(?:\ [\w-]++=[^<>\x01]*+)?/?>)"),  # a heart, a tag
    (_SYMBOL, r"\\u(?i:00(?!27)[23]\w|20(?:1[34cd]|26)|d[89a-f]\w\w)"),  # escaped punctuation and emoji
    (_SYMBOL, ":" + _FACE),
    (_SYMBOL, ";" + _FACE),
    *(
        (_EMPHASIS, rf"{mark}(?<![W*@\#$/\\=-]{mark})(?=[W])(?=[^*_\n\x01]++(?<=\S){mark}(?![W*]))")
        for mark in (r"\*", r"\*\*", r"\*\*\*", "_", "__")
    ),
    (PROTECTED, r":(?:(?=[W])|(?<=\b[BCDbcd].))"),  # 3:30, :joy:, D:
    (PROTECTED, r";(?:(?=[W])|(?<=\b[BCDbcd].))"),
    (PROTECTED, r",(?=\d)(?<=\d,)"),  # 1,000
    (PROTECTED, r"!(?=[a-z])(?<=[a-z]!)"),  # sh!t
    (PROTECTED, r"\(\w\)"),  # (c), friend(s)
    (PROTECTED, r"`(?<=[W$]`)`*+(?:(?=[W])|(?<=\d`)|(?<=\d``))"),  # joiners inside a word; keycaps
]
# An empty group after each row tells which one matched.
_PATTERN = re.compile(
    "|".join(f"{row}()" for _, row in _SPANS).replace("[W", r"[\w~\x80-\xff").encode(), re.VERBOSE
)
_FILLERS = [b"", *(filler for filler, _ in _SPANS)]


def resolve(folded: bytes) -> bytes:
    """The same text, with each span overwritten by what it amounts to."""
    resolved = bytearray(folded)
    for match in _PATTERN.finditer(folded):
        (start, end), filler = match.span(), _FILLERS[match.lastindex or 0]
        resolved[start:end] = filler * (end - start)
        if filler is _EMPHASIS:
            resolved[(closing := folded.index(match[0], end)) : closing + end - start] = resolved[start:end]
    return bytes(resolved)
