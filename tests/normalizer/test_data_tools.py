"""The library among pandas, Polars, Arrow, process pools and scikit-learn."""

import copy
import multiprocessing
import pickle
import shutil
from importlib.metadata import version

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import normalizer
from normalizer import Normalizer, OptionError
from normalizer.bundle import SHIPPED, load_bundle
from normalizer.sklearn import TextNormalizer

TEXTS, EXPECTED = ["thx ppl", None, "", "fine"], ["thanks people", None, "", "fine"]
COLUMNS = {
    "generator": lambda values: (value for value in values),
    "NaN": lambda values: tuple(float("nan") if value is None else value for value in values),
    "pandas": lambda values: pd.Series(values, index=[9, 3, 3, 1]),
    "pandas NA": lambda values: pd.Series(values, dtype="string"),
    "pandas category": lambda values: pd.Series(values, dtype="category"),
    "Polars": pl.Series,
    "Arrow": pa.array,
    "Arrow chunks": lambda values: pa.chunked_array([values[:2], values[2:]]),
    "Arrow scalars": lambda values: list(pa.array(values)),
    "NumPy": lambda values: np.array(values, object),
    "NumPy strings": lambda values: np.array(values, np.dtypes.StringDType(na_object=None)),
}


@pytest.mark.parametrize("column", COLUMNS.values(), ids=COLUMNS)
def test_any_column_gives_a_result_for_each_text_and_none_for_each_gap(en, column):
    assert en.normalize_texts(column(TEXTS)) == EXPECTED
    results = en.normalize_batch(column(TEXTS), column([None, "es", "en", "es"]))
    assert [result and result.status for result in results] == [
        "normalized",
        None,
        "unchanged",
        "other_language",
    ]
    assert type(results[0].text) is str


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame, pa.table, dict, lambda _: np.array([["u"]])])
def test_a_whole_table_is_refused(en, table):
    with pytest.raises(TypeError, match="one column"):
        en.normalize_batch(table({"u": ["thx"]}))


def test_what_is_no_text_is_named(en):
    with pytest.raises(TypeError, match="Item 1 is of type int"):
        en.normalize_texts(["u", 7])
    with pytest.raises(TypeError, match=r"not float.*normalize_batch"):
        en.normalize(float("nan"))


def test_a_pickle_holds_the_options_and_no_arrays():
    options = {
        "keep": ["thx"],
        "keep_exact": ["PPL"],
        "replacements": {"wfh": "at home"},
        "min_confidence": 0.6,
    }
    ours = Normalizer(enable=["interjection"], disable=["acronym"], **options)
    text, expected = "thx omg idk PPL, ppl wfh", "thx oh my god idk PPL, people at home"
    assert len(pickle.dumps(ours)) < 1000
    assert copy.deepcopy(ours).fingerprint == ours.fingerprint
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        assert pool.map(ours.normalize_texts, [[text], [None]]) == [[expected], [None]]


def test_a_pickle_finds_its_folder_from_anywhere_and_tells_if_that_has_changed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(SHIPPED / "paper", "ours")
    pickled = pickle.dumps(ours := Normalizer("ours"))
    monkeypatch.chdir("/")
    assert pickle.loads(pickled).model_id == ours.model_id
    load_bundle("paper").with_files({"more": b""}).save(tmp_path / "ours")
    with pytest.warns(UserWarning, match=ours.model_id):
        assert pickle.loads(pickled).model_id != ours.model_id


def test_the_transformer_survives_a_clone_a_search_and_a_pickle():
    # Each half of the posts spells the telling word its own way.
    posts = ["thx a lot", "not today"] * 4 + ["thanks a lot", "not today", "thanks", "not a lot"] * 2
    pipeline = make_pipeline(
        TextNormalizer(replacements={"wfh": "at home"}), CountVectorizer(), MultinomialNB()
    )
    search = GridSearchCV(
        clone(pipeline), {"textnormalizer__keep": [("thx",), ()]}, cv=2, error_score="raise"
    )
    search.fit(pd.Series(posts), [1, 0] * 8)
    best = pickle.loads(pickle.dumps(search.best_estimator_))
    assert list(best.predict(["thx", "not today", None])[:2]) == [1, 0]

    words = [
        set(pipeline.set_params(textnormalizer__keep=keep)[:-1].fit(["thx wfh"]).get_feature_names_out())
        for keep in (["thx"], [])
    ]
    assert words == [{"thx", "at", "home"}, {"thanks", "at", "home"}]


def test_the_transformer_takes_one_column_of_a_table_and_checks_its_options():
    columns = make_column_transformer((make_pipeline(TextNormalizer(), CountVectorizer()), "text"))
    columns.fit(pd.DataFrame({"text": ["thx", None], "likes": [1, 2]}))
    assert list(columns.get_feature_names_out()) == ["pipeline__thanks"]
    with pytest.raises(OptionError):
        TextNormalizer(enable=["nothing"]).fit(["u"])


def test_the_version_is_that_of_the_package():
    assert normalizer.__version__ == version("tweetnorm")


@pytest.mark.parametrize(
    "tokens",
    [
        *("i am gon na go", "we wan na go", "i do n't know", "i do nt know", "it ca n't be", "i m here"),
        *(
            "that s it",
            "lem me see",
            "y' all know",
            "my boi 's car",
            "a # goodmorning to all",
            "buy $ BAC now",
        ),
        *("ask u / me", "n - no way"),
    ],
)
def test_what_a_tokenizer_has_parted_stays(en, tokens):
    assert en.normalize_tokens([*tokens.split(), ",", "thx"]) == [*tokens.split(), ",", "thanks"]
