"""Labels unannotated posts with the ranker itself, for the context model and the detector to learn from."""

from typing import NamedTuple

import numpy as np

from normalizer.bundle import Bundle
from normalizer.engine.ranker import Floats, Ranker, chances
from normalizer.engine.sites import SiteFinder, ranker_features
from normalizer.engine.survey import Survey
from normalizer.text.tokens import Tokens
from normalizer.training.lessons import Base

SURE = 0.8


class Verdicts(NamedTuple):
    batch: Survey
    noisiness: Floats  # (tokens) the chance of any edit
    readings: dict[int, str]  # by token, where one is sure


class Judge:
    """The engine without its detector, so that every word with a candidate is ranked."""

    def __init__(self, bundle: Bundle) -> None:
        base = Base(bundle)
        self.language, self.lexicon = base.language, base.lexicon
        describer = base.describer(bundle.json("pairs.json.gz"), bundle.json("labels.json.gz"))
        self.finder = SiteFinder(bundle, base.lexicon, describer.describe)
        self._ranker = Ranker(bundle.arrays("ranker.npz"), ranker_features(base.language))

    def verdicts(self, tokens: Tokens) -> Verdicts:
        batch = self.finder.surveyor.survey(tokens)
        found = Verdicts(batch, np.zeros(len(batch.ids), np.float32), {})
        for sites in self.finder.describe(batch, self.finder.changeable(batch)):
            chance = chances(self._ranker.scores(sites.features), sites.firsts, sites.owners)
            found.noisiness[sites.tokens] = np.add.reduceat(chance, sites.firsts)
            sure = chance >= SURE
            tokens_read = sites.tokens[sites.owners[sure]].tolist()
            found.readings.update(zip(tokens_read, sites.texts[sure], strict=True))
        return found
