"""Names an edit for what it does, whichever generator found it."""

from normalizer import wordlists
from normalizer.rules import CLIPPED_ING, STRETCH, americanized, unstretched


def rule_of(word: str, replacement: str) -> str:
    """A stretched word that needs a second step is named for that step: dooont is `apostrophe`."""
    if " " in word:
        return "merge"
    spellings = [word, *unstretched(word)]
    if _is_american_for(word, replacement):  # cancelled, which would pass for stretched
        return "american"
    if replacement in spellings:
        is_misspelled = not STRETCH.search(word) and _listed_rule(word, replacement) == "spelling"
        return "spelling" if is_misspelled else "elongation"
    for spelling in spellings:
        if rule := _rule_by_form(spelling, replacement):
            return rule
    if is_acronym(word, replacement):
        return "acronym"
    for spelling in spellings:
        if rule := _listed_rule(spelling, replacement):
            return rule
    is_slip = len(word) > 3 and word.isalpha() and " " not in replacement and len(replacement) - len(word) < 2
    return "spelling" if is_slip else "abbreviation"


def is_acronym(word: str, replacement: str) -> bool:
    """Whether all of a word's letters, or all but one, are the initials of a phrase."""
    if " " not in replacement:
        return False
    letters = set(word)
    return len(letters - {part[0] for part in replacement.split()}) <= 1 < len(letters)


def _rule_by_form(word: str, replacement: str) -> str | None:
    if word.replace("'", "") == replacement.replace("'", ""):
        return "apostrophe"
    if word == replacement.replace(" ", ""):
        return "split"
    if replacement.endswith("ing") and CLIPPED_ING.sub("ing", word) == replacement:
        return "participle"
    if _is_american_for(word, replacement):
        return "american"
    return None


def _is_american_for(word: str, replacement: str) -> bool:
    return wordlists.british().get(word) == replacement or americanized(word) == replacement


def _listed_rule(word: str, replacement: str) -> str | None:
    readings = wordlists.slang().get(word, ())
    return next((reading.rule for reading in readings if reading.text == replacement), None)
