"""The flags that shape the normalizer, the same for every command that runs one."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from normalizer import DEFAULT_MODEL, NormalizerError
from worker.lists import Listed, ListedNormalizer

READABLE_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def setting(flag: str, **attributes: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """A flag that can also be given as a variable: --min-confidence is TWEETNORM_MIN_CONFIDENCE."""
    variable = "TWEETNORM_" + flag.split("/")[0].removeprefix("--").replace("-", "_").upper()
    return click.option(flag, envvar=variable, show_envvar=True, **attributes)


class Line(click.types.StringParamType):
    envvar_list_splitter = "\n"  # a value may hold spaces


def comma_separated(values: tuple[str, ...]) -> list[str]:
    return [item.strip() for value in values for item in value.split(",") if item.strip()]


def named_texts(
    context: click.Context, parameter: click.Parameter, given: tuple[str, ...]
) -> tuple[str, ...]:
    if not all("=" in item for item in comma_separated(given)):
        raise click.BadParameter("give KIND=TEXT, as in url=http,mention=@user.")
    return tuple(comma_separated(given))


model_option = setting(
    "--model", default=DEFAULT_MODEL, metavar="NAME|DIR", help="en, paper, or a trained bundle."
)
data_option = setting(
    "--data",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder of public data, whose unannotated posts make training more careful.",
)


def plain_errors(command: Callable[..., Any]) -> Callable[..., Any]:
    """Report what a user can put right in one line, not as a traceback."""

    @functools.wraps(command)
    def reporting(*args: Any, **kwargs: Any) -> Any:
        try:
            return command(*args, **kwargs)
        except NormalizerError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            if isinstance(error, BrokenPipeError):  # click ends quietly on `| head`
                raise
            place = "" if error.filename is None else f"{error.filename}: "
            raise click.ClickException(f"{place}{error.strerror or error}.") from error

    return reporting


def model_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the flags, and pass the command the `normalizer` that they describe."""

    @model_option
    @setting("--enable", multiple=True, metavar="RULE,...", help="Rules to turn on that are off by default.")
    @setting("--disable", multiple=True, metavar="RULE,...", help="Rules to turn off.")
    @setting(
        "--keep", multiple=True, type=Line(), metavar="WORD,...", help="Words or phrases never to change."
    )
    @setting("--keep-file", type=READABLE_FILE, help="The same, one a line.")
    @setting("--keep-exact", multiple=True, type=Line(), metavar="WORD,...", help="Kept only in this case.")
    @setting("--keep-exact-file", type=READABLE_FILE, help="The same, one a line.")
    @setting("--replacements", type=READABLE_FILE, help="Your own replacements: word, tab, text.")
    @setting(
        "--placeholders",
        multiple=True,
        type=Line(),
        callback=named_texts,
        metavar="KIND=TEXT,...",
        help="What the rule placeholder writes for a url, mention or email.",
    )
    @setting("--min-confidence", type=float, help="Leave out edits below this, from 0 to 1.")
    @plain_errors
    @functools.wraps(command)
    def with_normalizer(
        *args: Any,
        model: str,
        enable: tuple[str, ...],
        disable: tuple[str, ...],
        keep: tuple[str, ...],
        keep_file: Path | None,
        keep_exact: tuple[str, ...],
        keep_exact_file: Path | None,
        replacements: Path | None,
        placeholders: tuple[str, ...],
        min_confidence: float | None,
        **kwargs: Any,
    ) -> Any:
        normalizer = ListedNormalizer(
            model,
            Listed(
                comma_separated(keep), comma_separated(keep_exact), keep_file, keep_exact_file, replacements
            ),
            enable=comma_separated(enable),
            disable=comma_separated(disable),
            placeholders=dict(each.split("=", 1) for each in placeholders),
            min_confidence=min_confidence,
            preload=False,
        )
        return command(*args, normalizer=normalizer, **kwargs)

    return with_normalizer
