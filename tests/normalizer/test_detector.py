"""python-crfsuite is the oracle for the compiled detector."""

import numpy as np

from normalizer.bundle import Bundle
from normalizer.en.detector import Detector
from normalizer.en.lexicon import Lexicon
from normalizer.features import NOISY
from normalizer.paper.pos import open_tagger
from normalizer.tokens import tokenize
from normalizer.training.detector import compile_detector, post_features, train_detector
from normalizer.training.sources import PublicData


def test_marginals_equal_those_of_crfsuite(data):
    examples, lexicon = PublicData(data).annotated(), Lexicon(Bundle.load("en"))
    model = train_detector(examples[300:], lexicon)
    tokens = tokenize([example.text for example in examples[:300]] + ["u", "", "u r"])
    ids = lexicon.identify(tokens)
    detector, tagger = Detector(compile_detector(model, lexicon, set(ids.tolist()))), open_tagger(model)

    expected = []
    for post in filter(None, tokens.posts()):
        tagger.set(post_features(ids[post.start - 1 : post.stop + 1].tolist(), lexicon))
        expected += [tagger.marginal(NOISY, place) for place in range(len(post))]
    scores = detector.scores(ids, np.array([token for post in tokens.posts() for token in post]))
    assert 0.02 < np.mean(np.array(expected) > 0.5) < 0.2
    np.testing.assert_allclose(1 / (1 + np.exp(-scores)), expected, atol=0.001)
