"""The flags that say where the posts are, the same for every command that reads them."""

import codecs
import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import click

from schemas import ReadOptions
from schemas.output import ALWAYS_THERE, FIELDS
from worker.cli.model_options import comma_separated, setting
from worker.files import FORMATS, FileError, FileOptions
from worker.terminal import printable


def read_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the flags for records, and pass the command the `read_options` that they describe."""

    @setting("--text-field", metavar="PATH", help="The field or column with the text, such as post.body.")
    @setting("--id-field", metavar="PATH", help="The field or column with the id.")
    @setting("--extra", default="all", metavar="all|none|PATH,...", help="The other fields to keep.")
    @functools.wraps(command)
    def with_options(
        *args: Any, text_field: str | None, id_field: str | None, extra: str, **kwargs: Any
    ) -> Any:
        kept = {"all": None, "none": ()}.get(extra, tuple(comma_separated((extra,))))
        return command(*args, read_options=ReadOptions(text_field or None, id_field or None, kept), **kwargs)

    return with_options


def omit_option(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add --omit to the `read_options`, whose flags must stand above it."""

    @setting("--omit", multiple=True, callback=omittable, metavar="FIELD,...", help="Fields to leave out.")
    @functools.wraps(command)
    def with_omit(*args: Any, omit: tuple[str, ...], read_options: ReadOptions, **kwargs: Any) -> Any:
        return command(*args, read_options=replace(read_options, omit=frozenset(omit)), **kwargs)

    return with_omit


def omittable(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    allowed = [name for name in FIELDS if name not in ALWAYS_THERE]
    for name in (names := comma_separated(given)):
        if name not in allowed:
            raise click.BadParameter(f"{name!r} is not a field that can be left out: {', '.join(allowed)}.")
    return tuple(names)


def file_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the flags for files, pass the command `file_options`, and report a `FileError` in one line."""

    @click.option(
        "--from", "form", type=click.Choice(FORMATS), help="The input's format, if not plain to see."
    )
    @click.option("--encoding", callback=known_encoding, metavar="NAME", help="Such as cp1252 or utf-16-le.")
    @click.option("--delimiter", callback=one_character, metavar="CHAR", help="Between a table's cells.")
    @click.option("--columns", metavar="NAME,...", help="Column names, for a table with no header.")
    @click.option("--posts", metavar="PATH", help="Their list in a JSON document, such as chats[].messages.")
    @functools.wraps(command)
    def with_options(
        *args: Any,
        form: str | None,
        encoding: str | None,
        delimiter: str | None,
        columns: str | None,
        posts: str | None,
        **kwargs: Any,
    ) -> Any:
        names = tuple(name.strip() for name in columns.split(",")) if columns else None
        try:
            return command(*args, file_options=FileOptions(form, encoding, delimiter, names, posts), **kwargs)
        except FileError as error:
            raise click.ClickException(printable(str(error))) from error

    return with_options


def known_encoding(context: click.Context, parameter: click.Parameter, name: str | None) -> str | None:
    if name is None:
        return None
    try:
        "".encode(name)  # also refuses codecs that are not for text, such as hex
    except LookupError, ValueError:
        raise click.BadParameter(f"{name!r} is not an encoding. Try cp1252, latin-1 or utf-16.") from None
    return codecs.lookup(name).name


def one_character(context: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
    value = "\t" if value in ("tab", r"\t") else value
    if value is not None and (len(value) != 1 or value in '"\r\n'):
        raise click.BadParameter("give one character, such as ';', or the word tab.")
    return value
