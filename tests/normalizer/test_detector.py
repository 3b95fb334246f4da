"""python-crfsuite is the oracle for the compiled detector."""

import numpy as np

from normalizer.bundle import load_bundle
from normalizer.engine.detector import Detector, word_kinds
from normalizer.engine.shortlists import Shortlists
from normalizer.engine.survey import Surveyor
from normalizer.model import NOISY
from normalizer.paper.pos import open_tagger
from normalizer.training.corpus import aligned
from normalizer.training.detector import compile_detector, post_features, train_detector
from normalizer.training.sources import PublicData


def test_marginals_equal_those_of_crfsuite(data, lexicon):
    posts, shortlists = (
        [each.marked() for each in PublicData(data).annotated()],
        Shortlists(load_bundle("en"), len(lexicon)),
    )
    survey, kinds = Surveyor(lexicon, shortlists).survey, word_kinds(lexicon, shortlists)
    tokens, gold = aligned(posts[300:], lexicon.language)
    is_noisy = [token in gold and gold[token] != tokens.key(token) for token in range(len(tokens.starts))]
    model = train_detector(survey(tokens), kinds, np.array(is_noisy))

    batch = survey(lexicon.language.tokenize([post.text for post in posts[:300]] + ["u", "", "u r"]))
    tagger, expected = open_tagger(model), {}
    for post, features in post_features(batch, kinds):
        tagger.set(features)
        expected |= {token: tagger.marginal(NOISY, place) for place, token in enumerate(post)}
    scores = Detector(compile_detector(model), kinds).scores(batch.ids, batch.cases, np.array(list(expected)))
    assert 0.02 < np.mean(scores > 0) < 0.2
    np.testing.assert_allclose(1 / (1 + np.exp(-scores)), list(expected.values()), atol=0.002)
