"""A normalizer whose keep and replacements files can be read again while it runs."""

from pathlib import Path
from typing import Any, NamedTuple

from normalizer import Normalizer, OptionError, read_replacements, read_words


class Listed(NamedTuple):
    """What the flags give, and the files that they name."""

    keep: list[str]
    keep_exact: list[str]
    keep_file: Path | None
    keep_exact_file: Path | None
    replacements: Path | None

    def read(self) -> dict[str, Any]:
        return {
            "keep": self.keep + (read_words(self.keep_file) if self.keep_file else []),
            "keep_exact": self.keep_exact
            + (read_words(self.keep_exact_file) if self.keep_exact_file else []),
            "replacements": read_replacements(self.replacements) if self.replacements else {},
        }


class ListedNormalizer(Normalizer):
    def __init__(self, model: str, listed: Listed, **options: Any) -> None:
        self._listed = listed
        super().__init__(model, **listed.read(), **options)

    def reload(self) -> None:
        """After an error, the lists are as they were."""
        for file in self._listed:
            if isinstance(file, Path) and not file.is_file():  # a pipe would now read as empty
                raise OptionError(f"{file} is gone, or is not a file that can be read twice.")
        self.use_lists(**self._listed.read())
