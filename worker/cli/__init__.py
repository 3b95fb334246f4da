"""The `tweetnorm` command."""

import gc
import importlib
import os

import click

# Each lives in the module of its name, which is imported on use: Faust alone takes longer to
# import than `normalize` takes to answer.
COMMANDS = (
    "normalize",
    "explain",
    "suggest",
    "train",
    "evaluate",
    "worker",
    "feed",
    "tail",
    "stats",
    "dead",
    "demo",
)

# Our matrices are too small to share out, and OpenBLAS's threads cost time to start and CPU to idle.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Imports, the model and a batch make many objects in no cycle, which the collector would scan many times.
gc.set_threshold(100_000)


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(importlib.import_module(f"{__name__}.{cmd_name}"), cmd_name)
        return command


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="tweetnorm")
def main() -> None:
    """Turn noisy social posts into standard English.

    \b
    Example:
      echo "u r gr8" | tweetnorm normalize
    """
