"""Progress bars, on standard error and only on a terminal."""

from collections.abc import Iterable

from tqdm import tqdm


def progress[Item](items: Iterable[Item], label: str, total: int | None = None) -> Iterable[Item]:
    return tqdm(items, desc=label, total=total, disable=None, leave=False)
