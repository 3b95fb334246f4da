"""A normalizer whose keep and replacements files can be read again while it runs."""

from pathlib import Path
from typing import Any

from normalizer import Normalizer, OptionError, read_replacements, read_words


class ListedNormalizer(Normalizer):
    def __init__(
        self, model: str, keep: list[str], keep_file: Path | None, replacements: Path | None, **options: Any
    ) -> None:
        self._keep, self._files = keep, (keep_file, replacements)
        super().__init__(model, **self._read_lists(), **options)

    def reload(self) -> None:
        """After an error, the lists are as they were."""
        for file in filter(None, self._files):
            if not file.is_file():  # a pipe would now read as empty
                raise OptionError(f"{file} is gone, or is not a file that can be read twice.")
        self.use_lists(**self._read_lists())

    def _read_lists(self) -> dict[str, Any]:
        keep_file, replacements = self._files
        return {
            "keep": self._keep + (read_words(keep_file) if keep_file else []),
            "replacements": read_replacements(replacements) if replacements else {},
        }
