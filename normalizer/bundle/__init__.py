"""A model bundle: a folder that holds all that decides a model's output."""

from pathlib import Path

from normalizer.bundle.files import (
    FORMAT,
    MANIFEST,
    RECIPES,
    SHIPPED,
    Arrays,
    Bundle,
    pack,
    read_folder,
    zipped_json,
)
from normalizer.bundle.migration import from_format_1

__all__ = [
    "FORMAT",
    "MANIFEST",
    "RECIPES",
    "SHIPPED",
    "Arrays",
    "Bundle",
    "load_bundle",
    "pack",
    "zipped_json",
]


def load_bundle(model: str | Path) -> Bundle:
    """Open a shipped bundle by its name, or any other by its folder."""
    version, bundle = read_folder(SHIPPED / model if model in RECIPES else Path(model))
    return bundle if version == FORMAT else from_format_1(bundle, load_bundle(bundle.recipe))
