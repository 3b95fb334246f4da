"""The whole recipe of `en`, base and all, on a small sample of the public data."""

import gzip
import json

from normalizer import Normalizer
from normalizer.training import lexicon, recipes
from normalizer.training.sources import DICTIONARY, PublicData, read_dictionary
from tests.conftest import unavailable

EVERY = 40
POSTS = ("tweets", "offensive", "reddit", "chat", "finance", "edited", "clean-train", "foreign-train")


def sample(data, folder):
    def write(name, content):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)

    for name in *(f"posts/{each}.txt" for each in POSTS), "teachers/unimelb-pairs.txt", "hashtags/train.tsv":
        write(name, b"\n".join((data / name).read_bytes().split(b"\n")[::EVERY]))
    clusters = gzip.decompress((data / (name := "teachers/brown-clusters.txt.gz")).read_bytes())
    write(name, gzip.compress(b"\n".join(clusters.split(b"\n")[::EVERY])))
    write(name := "twitter-pos/oct27.conll", (data / name).read_bytes())
    write(
        name := "lexnorm2015/train_data.json",
        json.dumps(json.loads((data / name).read_bytes())[::4]).encode(),
    )
    return PublicData(folder)


def test_the_recipe_gives_a_bundle_that_normalizes(data, tmp_path, monkeypatch):
    if not DICTIONARY.is_file():
        unavailable("training needs Debian's wamerican-large")
    monkeypatch.setattr(lexicon, "MIN_FREQUENCY", 1e-5)
    monkeypatch.setattr(lexicon, "WORDS_PER_LANGUAGE", 100)
    public = sample(data, tmp_path)
    used = set(" ".join(public.conversation() + public.edited()).split())
    dictionary = [word for word in read_dictionary(DICTIONARY) if word in used]

    recipes.train(public.annotated(), recipes.build_base("en", public, dictionary), public).save(
        tmp_path / "out"
    )
    results = Normalizer(tmp_path / "out").normalize_batch(["i dont know what u mean lol", "We met at 2 pm."])
    assert [result.normalized for result in results] == ["i don't know what you mean lol", "We met at 2 pm."]
