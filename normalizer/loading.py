"""From a model's name or folder to the model, ready to run."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from normalizer.bundle import MANIFEST, RECIPES, Bundle, load_bundle
from normalizer.engine.hashtags import FILES, Splitter
from normalizer.languages import Language, load_language
from normalizer.model import Model

type Source = str | Path | Bundle


class Loaded(NamedTuple):
    source: Source  # by which another process can load it
    id: str
    language: Language
    model: Model
    splitter: Callable[[], Splitter] | None  # loads it, if the bundle has one


def load(source: Source) -> Loaded:
    bundle = source if isinstance(source, Bundle) else load_bundle(source)
    language = load_language(bundle)
    if not isinstance(source, Bundle) and source not in RECIPES:
        source = Path(source).resolve()
    return Loaded(source, bundle.id, language, _model(bundle, language), _splitter(bundle))


def load_shared(source: Source) -> Loaded:
    """For pools and searches, which make a normalizer anew for every task. It stays in memory."""
    if isinstance(source, Bundle):
        return load(source)
    manifest = Path(source, MANIFEST)
    return _load_once(source, manifest.read_bytes() if manifest.is_file() else b"")


@functools.lru_cache(maxsize=2)
def _load_once(source: str | Path, manifest: bytes) -> Loaded:
    """The manifest tells a folder that was trained again."""
    return load(source)


def _splitter(bundle: Bundle) -> Callable[[], Splitter] | None:
    has_one = bundle.files.keys() >= set(FILES)
    return functools.cache(functools.partial(Splitter, bundle.only(*FILES))) if has_one else None


def _model(bundle: Bundle, language: Language) -> Model:
    # Each has libraries of its own, which the other should not wait for.
    if bundle.recipe == "paper":
        from normalizer.paper.model import PaperModel

        return PaperModel(bundle, language)
    from normalizer.engine.model import Engine

    return Engine(bundle, language)
