"""What the CRF detector sees of one word. The numbers are those of section 3.1 of the paper."""

from normalizer.paper.rules import Rules
from normalizer.text.stretching import STRETCH


def word_features(word: str, rules: Rules) -> list[str]:
    """Groups 2, 4 and 6 to 12: all that depends on the word alone, but for its affixes."""
    flags = {
        "unknown": word not in rules.words,  # 2
        "short": len(word) < 4,  # 4
        "digits": word.isdigit(),  # 6
        "alphanumeric": word.isalnum() and not word.isalpha() and not word.isdigit(),  # 7
        "stretched": STRETCH.search(word),  # 8
        "shrinks": word not in rules.words and any(rules.elongation(word)),  # 8
        "compact": any(rules.english.apostrophe(word, rules.words)),  # 9
        "clipped": any(rules.english.participle(word, rules.words)),  # 10
        "single": len(word) == 1 and word.isalpha() and word not in "ia",  # 11
        "tag": word.startswith(("#", "@")),  # 12
    }
    fired = [name for name, fires in flags.items() if fires]
    # A linear model cannot tell by itself that "compact" matters in dont and not in dogs.
    return [f"word={word}", "all=" + "+".join(fired), *fired]


def affix_features(word: str) -> list[str]:
    """Group 5."""
    lengths = range(1, min(len(word), 4) + 1)
    return [f"prefix={word[:n]}" for n in lengths] + [f"suffix={word[-n:]}" for n in lengths]
