"""`tweetnorm train`"""

from pathlib import Path

import click

from normalizer import DEFAULT_MODEL
from normalizer.bundle import MANIFEST, RECIPES, load_bundle
from normalizer.training import recipes
from normalizer.training.corpus import read_corpus
from normalizer.training.sources import DICTIONARY, PublicData, read_dictionary
from worker.cli.model_options import READABLE_FILE, data_option, plain_errors


@click.command()
@click.argument("files", nargs=-1, type=READABLE_FILE)
@click.option(
    "-o",
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The bundle's folder.",
)
@click.option("--recipe", type=click.Choice(RECIPES), default=DEFAULT_MODEL, help="The kind of model.")
@data_option
@click.option("--rebuild-base", is_flag=True, help="Also rebuild the word statistics, from --data.")
@click.option(
    "--dictionary",
    type=click.Path(path_type=Path),
    default=DICTIONARY,
    help="The word list for --rebuild-base.",
)
@plain_errors
def train(
    files: tuple[Path, ...], out: Path, recipe: str, data: Path | None, rebuild_base: bool, dictionary: Path
) -> None:
    """Build a model bundle from annotated posts, in W-NUT JSON or .norm files.

    Without FILES, the LexNorm2015 training set in the data folder is used.

    \b
    Example:
      tweetnorm train ours.norm -o our-model
      tweetnorm normalize --model our-model posts.txt
    """
    if out.is_dir() and any(out.iterdir()) and not (out / MANIFEST).exists():
        raise click.ClickException(f"{out} holds files that are not a bundle. Give a new or empty folder.")
    public = PublicData(data) if data else None
    if public is None and (rebuild_base or not files):
        needs = "--rebuild-base needs" if rebuild_base else "Give annotated FILES, or name"
        raise click.UsageError(f"{needs} the data folder, with --data or TWEETNORM_DATA.")
    examples = [example for path in files for example in read_corpus(path)]
    if public and not files:
        examples = public.annotated()
    out.mkdir(parents=True, exist_ok=True)

    if public and rebuild_base:
        base = recipes.build_base(recipe, public, read_dictionary(dictionary))
    else:
        base = load_bundle(recipe)
    bundle = recipes.train(examples, base, public)
    bundle.save(out)
    click.echo(f"Trained {bundle.id} on {len(examples):,} posts, in {out}.")
