"""A language is a folder here: its settings and lists, which training copies into a bundle, and its rules."""

import importlib
import tomllib
from pathlib import Path

from normalizer.bundle import Bundle
from normalizer.languages.base import SETTINGS, Language

__all__ = ["Language", "language_files", "load_language", "source_file"]


def load_language(bundle: Bundle) -> Language:
    settings = tomllib.loads(bundle.read(SETTINGS).decode())
    module = importlib.import_module(f"{__name__}.{settings['tag']}")
    language: Language = module.LANGUAGE(settings, {name: bundle.read(name) for name in settings["lists"]})
    return language


def source_file(tag: str, name: str) -> bytes:
    """For training. At run time, everything comes from the bundle."""
    return (Path(__file__).parent / tag / name).read_bytes()


def language_files(tag: str) -> dict[str, bytes]:
    lists = tomllib.loads(source_file(tag, SETTINGS).decode())["lists"]
    return {name: source_file(tag, name) for name in [SETTINGS, *lists]}
