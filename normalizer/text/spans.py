"""Settles the punctuation whose meaning depends on its place: links, code, markup and escapes."""

import re

from normalizer.text.alphabet import SYMBOL

# Joins a span to the words beside it, so that none of them is edited.
PROTECTED = b"_"

# Matched on folded text, where ~ is a foreign letter, [ a backtick, { an ellipsis and ` a joiner; W stands
# for the characters of a word. A match is protected, unless it ends in a named group. The leading set lets
# the engine skip ahead, and no branch backtracks over a run.
_PATTERN = rb"""[.:;,!(&<'`{\\*_\[] (?! (?<=[^ ][^ ][.,!])[ ] | (?<=\.\.)\. | (?<=\w['_])\w ) (?:
    (?<=:) (?: // | (?<=\b[A-Za-z]:)\\ ) [^\s"\x01]*+                       # the rest of a URL or a path
  | (?<=[^.]\.) (?:
        (?=[W]) (?:[W-]++ (?::\d++)? [/?#][^\s"\x01]++)?                    # U.S., 3.5, example.com/u?r
      | (?<=[ (][A-Za-z]\.) (?:[ ][A-Za-z]\.)++                             # U. S.
      | (?<=[W]\.) \.\.++ (?=[\s"-]*+http | (?<=[^\x01]{130})\s*+\x01)      # a post that was cut short
    )
  | (?<=[W]\{) (?=[\s"-]*+(?:\x01|http))                                    # the same
  | (?<=\[) (?:
        \[\[ [^\x01]*? (?:\[\[\[|(?=[ ]\x01))                               # fenced code
      | (?<![W]\[) \[? [^\[\n\x01]++ \[\[?(?![W])                           # inline code
    )
  | (?<=<) (?:code|pre)[ >] [^\x01]*? (?:</(?:code|pre)>|(?=[ ]\x01))
  | (?P<line_break> (?<=\\) \\?(?:r\\\\?)?n | (?<=<) (?i:br[ ]?/?|/?p)> )
  | (?P<symbol>
        (?<=') (?: (?<![W\\]') | (?![W]) )                                  # a quote, not an apostrophe
      | (?<=&) (?:
            lt;3++(?!\w) | (?:lt|gt|quot|nbsp);
          | amp;(?!\#|apos|rsquo) (?:(?<![W]&amp;)|(?![W]))                 # but not R&amp;D
          | \#(?!0*39;|146;|821[67];)\d++;                                  # nor a broken apostrophe
        )
      | (?<=<) (?: /?3++(?!\w) | /?[a-z]\w*+ (?:[ ][\w-]++=[^<>\x01]*+)? /?> )  # a heart, a tag
      | (?<=\\) u(?i:00(?!27)[23]\w|20(?:1[34cd]|26)|d[89a-f]\w\w)          # escaped punctuation and emoji
      | (?<=\D[:;]) ['^-]? (?:[DPOSXBCVLdposxbcv3]{1,9}(?![W]) | [*/\\|$@<>](?![W]) | (?<=-)(?=[()]))
    )
  | (?<=(?P<mark>[*_])) (?<![W*@#$/\\=-].) (?P<marks>(?P=mark){0,2}+)       # **emphasis**
        (?=[W] [^*_\n\x01]*+ (?<=\S) (?P<emphasis>(?P=mark)(?P=marks)) (?![W*]))
  | (?<=[:;]) (?: (?=[W]) | (?<=\b[BCDbcd].) )                              # 3:30, :joy:, D:
  | (?<=\d,) (?=\d)                                                         # 1,000
  | (?<=[a-z]!) (?=[a-z])                                                   # sh!t
  | (?<=\() \w\)                                                            # (c), friend(s)
  | (?<=[W$]`) `*+ (?: (?=[W]) | (?<=\d`) | (?<=\d``) )                      # joiners inside a word; keycaps
)"""
_SPANS = re.compile(_PATTERN.replace(b"[W", rb"[\w~\x80-\xff"), re.VERBOSE)
_FILLERS = {None: PROTECTED, "line_break": b"\n", "symbol": SYMBOL.encode(), "emphasis": b" "}


def resolve(folded: bytes) -> bytes:
    """The same text, with each span overwritten by what it amounts to."""
    resolved = bytearray(folded)
    for match in _SPANS.finditer(folded):
        start, end = match.span()
        resolved[start:end] = filler = _FILLERS[match.lastgroup] * (end - start)
        if match.lastgroup == "emphasis":
            resolved[match.start("emphasis") : match.end("emphasis")] = filler
    return bytes(resolved)
