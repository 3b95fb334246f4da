"""The normalizer as a step of a scikit-learn pipeline."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from normalizer.core import DEFAULT_MODEL, Normalizer
from normalizer.loading import load_shared

try:
    from sklearn.base import BaseEstimator, TransformerMixin
except ImportError as error:
    raise ImportError("normalizer.sklearn needs an extra: pip install 'tweetnorm[sklearn]'.") from error


class TextNormalizer(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[misc, call-arg]
    """Takes a column of texts and gives a list of them, for a vectorizer. The options are `Normalizer`'s.

    It learns nothing. A missing value becomes an empty text, as vectorizers take no other.
    """

    def __init__(
        self,
        model: str | Path = DEFAULT_MODEL,
        *,
        enable: Collection[str] = (),
        disable: Collection[str] = (),
        keep: Collection[str] = (),
        keep_exact: Collection[str] = (),
        replacements: Mapping[str, str] | None = None,
        placeholders: Mapping[str, str] | None = None,
        min_confidence: float | None = None,
    ) -> None:
        self.model = model
        self.enable = enable
        self.disable = disable
        self.keep = keep
        self.keep_exact = keep_exact
        self.replacements = replacements
        self.placeholders = placeholders
        self.min_confidence = min_confidence

    def fit(self, X: Iterable[Any], y: object = None) -> Self:
        self._normalizer()  # raises for a wrong option
        return self

    def transform(self, X: Iterable[Any]) -> list[str]:
        return [text or "" for text in self._normalizer().normalize_texts(X)]

    def get_feature_names_out(self, input_features: Iterable[str] | None = None) -> NDArray[np.object_]:
        return np.array(["text"] if input_features is None else list(input_features), object)

    def _normalizer(self) -> Normalizer:
        options = self.get_params()
        return Normalizer(load_shared(options.pop("model")), preload=False, **options)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = tags.input_tags.two_d_array = False
        tags.input_tags.string = tags.input_tags.one_d_array = tags.input_tags.allow_nan = True
        return tags
