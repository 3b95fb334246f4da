"""The directions in which the packages may depend on each other."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(
    ("folder", "but_for", "forbidden"),
    [
        ("normalizer", None, ("schemas", "worker", "faust", "confluent_kafka", "click")),
        ("normalizer", "training", ("normalizer.training", "wordfreq", "tqdm")),
        ("schemas", None, ("normalizer", "worker", "faust", "confluent_kafka")),
        ("worker", "stream", ("faust",)),
        ("worker/files", None, ("worker.stream", "worker.cli")),
    ],
)
def test_no_module_imports_against_the_grain(folder, but_for, forbidden):
    paths = [path for path in (ROOT / folder).rglob("*.py") if but_for not in path.relative_to(ROOT).parts]
    prefixes = tuple(f"{name}." for name in forbidden)
    assert len(paths) > 5
    assert [
        (path.name, name) for path in paths for name in imports(path) if f"{name}.".startswith(prefixes)
    ] == []


def test_the_library_loads_no_data_tool():
    code = (
        "import sys, normalizer; normalizer.Normalizer().normalize_texts(['thx', None]); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert {"sklearn", "pandas", "polars", "pyarrow", "ftfy", "emoji"}.isdisjoint(loaded.split())
