"""Installing as users do, into clean environments outside the checkout. This needs a package index."""

import os
import shlex
import shutil
import sys
import zipfile

import pytest

from tests.conftest import unavailable
from tests.service.tools import DEPLOY, ROOT, docker_stages, run

# "quick" leaves out the install from git.
EXTENT = os.environ.get("TWEETNORM_TEST_INSTALLS")
WAYS = ["wheel", "git"]
USERS_PROGRAM = """
import sys
import schemas, worker
from normalizer import Normalizer

assert (schemas.MINE, worker.MINE) == (1, 1)
print(Normalizer().normalize("thx ppl").normalized)
print(sorted({"faust", "aiokafka", "confluent_kafka", "click"} & sys.modules.keys()))
"""


@pytest.fixture(scope="module", autouse=True)
def wanted():
    if not EXTENT:
        unavailable("installs download packages; `make installs` runs them")


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The checkout as it would be committed now."""
    folder = tmp_path_factory.mktemp("repository")
    names = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).stdout
    for name in names.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for arguments in ["init"], ["add", "."], [*author, "commit", "-m", "Test"]:
        run("git", *arguments, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, repository)
    (built,) = folder.iterdir()
    return built


def assert_works(environment, folder):
    """In a folder with the user's own worker.py and schemas.py."""
    folder.mkdir()
    for name in "worker", "schemas":
        (folder / f"{name}.py").write_text("MINE = 1")
    (folder / "program.py").write_text(USERS_PROGRAM)

    assert run(environment / "bin/python", "program.py", cwd=folder).stdout == "thanks people\n[]\n"
    demo = run(environment / "bin/tweetnorm", "demo", cwd=folder)
    assert "The counters equal the edits in the output." in demo.stdout
    assert demo.stderr == ""


def test_the_wheel_holds_the_packages_whole_and_nothing_else(wheel, repository):
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    packages = ["normalizer", "schemas", "worker"]
    assert packed == set(run("git", "ls-files", *packages, cwd=repository).stdout.splitlines())
    assert {f"{package}/py.typed" for package in packages} <= packed


@pytest.mark.parametrize("source", WAYS[:1] if EXTENT == "quick" else WAYS)
def test_the_demo_the_library_and_its_types_work_once_installed(source, wheel, repository, tmp_path):
    environment, home = tmp_path / "environment", tmp_path / "home"
    run(sys.executable, "-m", "venv", "--without-pip", environment)
    wanted = wheel if source == "wheel" else f"git+{repository.as_uri()}"
    pip = [sys.executable, "-m", "pip", "--python", environment]
    run(*pip, "install", "--no-compile", wanted, cwd=tmp_path)
    assert_works(environment, home)

    if source == "wheel":
        (home / "typed.py").write_text(
            "from normalizer import Normalizer\nreveal_type(Normalizer().normalize(''))"
        )
        mypy = [sys.executable, "-P", "-m", "mypy", "--python-executable", environment / "bin/python"]
        assert "normalizer.results.Result" in run(*mypy, "--strict", "typed.py", cwd=home).stdout


def test_the_steps_of_the_image_give_a_working_command(repository, tmp_path):
    build, final = docker_stages()
    version = (ROOT / ".python-version").read_text()
    assert f"ARG PYTHON_VERSION={version}" in (DEPLOY / "Dockerfile").read_text()
    _, made, kept = dict(final)["COPY"].split()
    assert made == kept  # a virtual environment cannot be moved
    source, environment = tmp_path / "src", tmp_path / "environment"
    source.mkdir()
    for name, rest in build:
        words = shlex.split(rest.replace(made, str(environment)))
        if name == "COPY":
            for each in words[:-1]:
                copy = shutil.copytree if (repository / each).is_dir() else shutil.copy
                copy(repository / each, source / words[-1])
        elif name == "RUN":
            assert words[0] == "python"
            run(sys.executable, *words[1:], cwd=source)
    shutil.rmtree(source)
    assert_works(environment, tmp_path / "home")
