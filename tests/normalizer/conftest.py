import subprocess

import pytest

from normalizer import Normalizer
from normalizer.bundle import load_bundle
from normalizer.engine.lexicon import Lexicon


@pytest.fixture(scope="session")
def en():
    return Normalizer()


@pytest.fixture(scope="session")
def paper():
    return Normalizer("paper")


@pytest.fixture(scope="session")
def english(en):
    return en.language


@pytest.fixture(scope="session")
def lexicon(english):
    return Lexicon(load_bundle("en"), english)


@pytest.fixture(params=["en", "paper"], scope="session")
def either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def command(tweetnorm, tmp_path, monkeypatch):
    """Run the command in a scratch folder, as a user who has no data folder."""
    monkeypatch.delenv("TWEETNORM_DATA", raising=False)

    def run(*arguments, text=None):
        line = [tweetnorm, *map(str, arguments)]
        done = subprocess.run(line, input=text, capture_output=True, text=True, cwd=tmp_path, check=False)
        assert "Traceback" not in done.stderr
        return done

    return run
