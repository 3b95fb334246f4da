"""`tweetnorm evaluate`"""

from pathlib import Path
from typing import Any

import click
import orjson

from normalizer import Normalizer
from normalizer.bundle import load_bundle
from normalizer.training.corpus import read_corpus
from normalizer.training.recipes import FOLDS, cross_validate
from normalizer.training.scoring import Scores
from normalizer.training.sources import PublicData
from worker.cli.model_options import READABLE_FILE, data_option, model_option, plain_errors


@click.command()
@click.argument("file", type=READABLE_FILE)
@model_option
@click.option("--cv", is_flag=True, help=f"Cross-validate the model's recipe on FILE, in {FOLDS} folds.")
@data_option
@click.option(
    "--as-annotated",
    is_flag=True,
    help="Spell out interjections, and lift the slur guard and our corrections, as published figures do.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@click.option(
    "--predictions", type=click.Path(dir_okay=False, path_type=Path), help="Write the output, as W-NUT JSON."
)
@plain_errors
def evaluate(
    file: Path,
    model: str,
    cv: bool,
    data: Path | None,
    as_annotated: bool,
    as_json: bool,
    predictions: Path | None,
) -> None:
    """Score a model on annotated posts, in a W-NUT JSON or .norm file.

    \b
    Example:
      tweetnorm evaluate test_truth.json --as-annotated
    """
    if predictions and predictions.exists() and predictions.samefile(file):
        raise click.UsageError(f"--predictions would overwrite {file}. Give another name.")
    examples, bundle, scores = read_corpus(file), load_bundle(model), Scores(as_annotated)
    if cv:
        outputs = cross_validate(examples, bundle, PublicData(data) if data else None, scores)
    else:
        outputs = scores.add(Normalizer(bundle, as_annotated=as_annotated), examples)

    name = f"{bundle.recipe}, {FOLDS}-fold cross-validation" if cv else bundle.id
    report = {"model": name, "posts": len(examples), **scores.report()}
    click.echo(orjson.dumps(report, option=orjson.OPT_INDENT_2) if as_json else _table(report))
    if predictions:
        posts = [
            {**example.identity, "input": example.tokens, "output": output}
            for example, output in zip(examples, outputs, strict=True)
        ]
        predictions.write_bytes(orjson.dumps(posts))


def _table(report: dict[str, Any]) -> str:
    def section(title: str, columns: list[str], rows: dict[str, dict[str, Any]]) -> list[str]:
        lines = [f"{title:<14}" + "".join(f"{column:>10}" for column in columns)]
        for name, row in rows.items():
            lines.append(
                f"{name:<14}" + "".join(f"{_cell(row.get(column.lower())):>10}" for column in columns)
            )
        return ["", *lines]

    mode = "as annotated" if report["as_annotated"] else "without the gold's slur rewrites and plain mistakes"
    tasks = {task: report[task] for task in ("detection", "normalization")}
    return "\n".join(
        [
            f"{report['model']}: {report['posts']:,} posts, {report['tokens']:,} tokens, {mode}",
            *section("task", ["precision", "recall", "F1", "accuracy", "ERR"], tasks),
            *section("rule", ["precision", "recall", "F1", "made", "gold"], report["rules"]),
        ]
    )


def _cell(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}" if isinstance(value, float) else f"{value:,}"
