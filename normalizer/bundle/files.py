"""A bundle's files, and the manifest that gives their format and checksums."""

import gzip
import hashlib
import io
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import orjson
from numpy.typing import NDArray

from normalizer.errors import BundleError

FORMAT = 2
MANIFEST = "manifest.json"
SHIPPED = Path(__file__).parent.with_name("models")
RECIPES = ("en", "paper")

type Arrays = Mapping[str, NDArray[Any]]


@dataclass(frozen=True, slots=True)
class Bundle:
    recipe: str
    files: Mapping[str, bytes]
    checksums: Mapping[str, str]

    @classmethod
    def of(cls, recipe: str, files: Mapping[str, bytes]) -> Self:
        return cls(recipe, files, {name: hashlib.sha256(files[name]).hexdigest() for name in sorted(files)})

    def with_files(self, files: Mapping[str, bytes]) -> Self:
        return self.of(self.recipe, {**self.files, **files})

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in self.files.items():
            (folder / name).write_bytes(content)
        manifest = {"format": FORMAT, "recipe": self.recipe, "sha256": self.checksums}
        (folder / MANIFEST).write_bytes(orjson.dumps(manifest, option=orjson.OPT_INDENT_2) + b"\n")

    @property
    def id(self) -> str:
        return f"{self.recipe}-{hashlib.sha256(orjson.dumps(self.checksums)).hexdigest()[:6]}"

    def read(self, name: str) -> bytes:
        if name not in self.files:
            raise BundleError(f"The bundle is damaged: {MANIFEST} does not list {name}. Train it again.")
        return self.files[name]

    def only(self, *names: str) -> Self:
        """What is read on first use can keep this, and let the other files go."""
        files = {name: self.read(name) for name in sorted(names)}
        return type(self)(self.recipe, files, {name: self.checksums[name] for name in files})

    def unzipped(self, name: str) -> bytes:
        return gzip.decompress(self.read(name)) if name.endswith(".gz") else self.read(name)

    def lines(self, name: str) -> list[str]:
        return self.unzipped(name).decode().split("\n")

    def json(self, name: str) -> Any:
        return orjson.loads(self.unzipped(name))

    def arrays(self, name: str) -> Arrays:
        return dict(np.load(io.BytesIO(self.read(name)), allow_pickle=False))


def read_folder(folder: Path) -> tuple[int, Bundle]:
    """A bundle as it was saved, and its format."""
    if not (folder / MANIFEST).is_file():
        raise BundleError(
            f"No model bundle at {folder}. Give {', '.join(RECIPES)}, or a folder from `tweetnorm train`."
        )
    try:
        manifest = orjson.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] not in range(1, FORMAT + 1) or manifest["recipe"] not in RECIPES:
            raise BundleError(
                f"The bundle at {folder} has format {manifest['format']} ({manifest['recipe']}), and "
                f"this release reads formats up to {FORMAT}. Upgrade tweetnorm."
            )
        expected = dict(manifest["sha256"])
        bundle = Bundle.of(manifest["recipe"], {name: (folder / name).read_bytes() for name in expected})
    except OSError as error:
        raise _damaged(folder, f"cannot read {error.filename} ({error.strerror})") from error
    except (ValueError, KeyError, TypeError) as error:
        raise _damaged(folder, f"{MANIFEST} is not a manifest") from error
    for name, checksum in expected.items():
        if bundle.checksums[name] != checksum:
            raise _damaged(folder, f"{name} does not match its checksum")
    return manifest["format"], bundle


def pack(arrays: Arrays, compress: bool = False) -> bytes:
    """Compress only what is not read at every start, or shrinks many times."""
    packed = io.BytesIO()
    (np.savez_compressed if compress else np.savez)(packed, allow_pickle=False, **arrays)
    return packed.getvalue()


def zipped_json(content: Mapping[str, object]) -> bytes:
    return gzip.compress(orjson.dumps(content, option=orjson.OPT_SORT_KEYS))


def _damaged(folder: Path, fault: str) -> BundleError:
    return BundleError(f"The bundle at {folder} is damaged: {fault}. Install or train it again.")
