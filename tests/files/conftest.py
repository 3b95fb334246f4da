import subprocess

import pytest

from tests.files.reading import read_file


@pytest.fixture
def read(tmp_path):
    """Save content under a name, and give its posts and the line numbers that are broken."""

    def save_and_read(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        posts, broken = read_file(path, **options)
        return posts, [part.line for part in broken]

    return save_and_read


@pytest.fixture
def texts(read):
    def read_texts(name, content, **options):
        posts, broken = read(name, content, **options)
        return [post.text for post in posts], broken

    return read_texts


@pytest.fixture
def run(tweetnorm, tmp_path, monkeypatch):
    """The command, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run_normalize(*args, stdin=b"", **options):
        done = subprocess.run(
            [tweetnorm, "normalize", *args], input=stdin, capture_output=True, timeout=120, **options
        )
        assert b"Traceback" not in done.stderr
        return done.returncode, done.stdout.decode(), done.stderr.decode()

    return run_normalize
