"""Turns noisy social posts into standard English: `Normalizer().normalize("u r gr8")`."""

from normalizer.core import DEFAULT_MODEL, Normalizer
from normalizer.errors import BundleError, CorpusError, NormalizerError, OptionError
from normalizer.results import RULES, Candidate, Edit, Explanation, Result
from normalizer.wordlists import read_replacements, read_words

__version__ = "0.1.0"

__all__ = [
    "DEFAULT_MODEL",
    "RULES",
    "BundleError",
    "Candidate",
    "CorpusError",
    "Edit",
    "Explanation",
    "Normalizer",
    "NormalizerError",
    "OptionError",
    "Result",
    "read_replacements",
    "read_words",
]
