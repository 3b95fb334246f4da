import json
import shutil

import numpy as np
import pytest

from normalizer import BundleError, Normalizer
from normalizer.bundle import MANIFEST, RECIPES, SHIPPED, load_bundle, pack
from normalizer.languages import language_files


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SHIPPED / "paper", tmp_path / "bundle")


def edit_manifest(folder, change):
    manifest = json.loads((folder / MANIFEST).read_text())
    change(manifest)
    (folder / MANIFEST).write_text(json.dumps(manifest))


def test_a_copy_is_the_same_model(folder, paper):
    assert Normalizer(folder).model_id == Normalizer(str(folder)).model_id == paper.model_id


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: shutil.rmtree(folder), "No model bundle at"),
        (lambda folder: (folder / "pos.crfsuite").unlink(), "cannot read .*pos.crfsuite"),
        (
            lambda folder: (folder / "pos.crfsuite").write_bytes(b"x"),
            "pos.crfsuite does not match its checksum",
        ),
        (lambda folder: (folder / MANIFEST).write_text("[1"), "not a manifest"),
        (lambda folder: edit_manifest(folder, lambda m: m.update(format=3)), "format 3.*Upgrade"),
        (
            lambda folder: edit_manifest(folder, lambda m: m["sha256"].pop("pos.crfsuite")),
            "does not list pos",
        ),
    ],
)
def test_a_missing_or_damaged_bundle_is_a_clear_error(folder, damage, message):
    damage(folder)
    with pytest.raises(BundleError, match=message):
        Normalizer(folder)


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_shipped_bundle_is_under_25_mb(recipe):
    assert 0 < sum(path.stat().st_size for path in (SHIPPED / recipe).iterdir()) < 25_000_000


def test_a_ranker_with_other_features_is_refused_by_name():
    bundle = load_bundle("en")
    arrays = bundle.arrays("ranker.npz")
    renamed = {
        **arrays,
        "features": np.where(arrays["features"] == "word_fit", "moon_phase", arrays["features"]),
    }
    with pytest.raises(BundleError, match="moon_phase where this release computes word_fit"):
        Normalizer(bundle.with_files({"ranker.npz": pack(renamed)}))


@pytest.mark.parametrize("recipe", RECIPES)
def test_the_bundles_own_settings_and_lists_decide(recipe):
    bundle = load_bundle(recipe)
    settings = bundle.read("settings.toml").replace(b"off = [", b'off = ["apostrophe", ')
    other = Normalizer(bundle.with_files({"settings.toml": settings, "slurs.txt": b"people"}))
    assert other.normalize("ppl dont say thx").normalized == "ppl dont say thanks"
    assert other.model_id != bundle.id


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_shipped_bundle_has_the_lists_of_the_source(recipe):
    assert language_files("en").items() <= load_bundle(recipe).files.items()
