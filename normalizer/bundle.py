"""A model bundle: a folder of files, with a manifest that gives its format and their checksums."""

import hashlib
import io
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from normalizer.errors import BundleError

FORMAT = 1
MANIFEST = "manifest.json"
SHIPPED = Path(__file__).with_name("models")
RECIPES = ("en", "paper")

Arrays = Mapping[str, NDArray[Any]]


@dataclass(frozen=True, slots=True)
class Bundle:
    recipe: str
    files: Mapping[str, bytes]
    checksums: Mapping[str, str]

    @classmethod
    def of(cls, recipe: str, files: Mapping[str, bytes]) -> Bundle:
        return cls(recipe, files, {name: hashlib.sha256(files[name]).hexdigest() for name in sorted(files)})

    @classmethod
    def load(cls, model: str | Path) -> Bundle:
        """Open a shipped bundle by its name, or any other by its folder."""
        folder = SHIPPED / model if model in RECIPES else Path(model)
        if not (folder / MANIFEST).is_file():
            raise BundleError(
                f"No model bundle at {folder}. Give {', '.join(RECIPES)}, or a folder from `tweetnorm train`."
            )
        try:
            manifest = orjson.loads((folder / MANIFEST).read_bytes())
            if manifest["format"] != FORMAT or manifest["recipe"] not in RECIPES:
                raise BundleError(
                    f"The bundle at {folder} has format {manifest['format']} ({manifest['recipe']}), and "
                    f"this release reads format {FORMAT}. Upgrade tweetnorm."
                )
            expected = dict(manifest["sha256"])
            bundle = cls.of(manifest["recipe"], {name: (folder / name).read_bytes() for name in expected})
        except OSError as error:
            raise _damaged(folder, f"cannot read {error.filename} ({error.strerror})") from error
        except (ValueError, KeyError, TypeError) as error:
            raise _damaged(folder, f"{MANIFEST} is not a manifest") from error
        for name, checksum in expected.items():
            if bundle.checksums[name] != checksum:
                raise _damaged(folder, f"{name} does not match its checksum")
        return bundle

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

    def lines(self, name: str) -> list[str]:
        return self.read(name).decode().split("\n")

    def arrays(self, name: str) -> Arrays:
        return unpack(self.read(name))


def pack(arrays: Arrays, compress: bool = False) -> bytes:
    """Compress only what is not read at every start."""
    packed = io.BytesIO()
    (np.savez_compressed if compress else np.savez)(packed, allow_pickle=False, **arrays)
    return packed.getvalue()


def unpack(packed: bytes) -> Arrays:
    return dict(np.load(io.BytesIO(packed), allow_pickle=False))


def _damaged(folder: Path, fault: str) -> BundleError:
    return BundleError(f"The bundle at {folder} is damaged: {fault}. Install or train it again.")
