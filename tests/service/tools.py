import http.client
import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import yaml

from tests.conftest import unavailable
from tests.stream.rig import PATIENCE

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"


def program(*names):
    """The first of these on the path."""
    return next(filter(None, map(shutil.which, names)), None) or unavailable(f"{names[0]} was not found")


def plain_environment():
    return {name: value for name, value in os.environ.items() if not name.startswith(("TWEETNORM", "PYTHON"))}


def run(*command, status=0, **options):
    options = {"env": plain_environment(), "timeout": 5 * PATIENCE} | options
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done


def ask(address, path, body=None, headers=None):
    """The status and the text of the reply."""
    connection = http.client.HTTPConnection(urlsplit(address).netloc, timeout=PATIENCE)
    connection.request("GET" if body is None else "POST", path, body, headers or {})
    with connection.getresponse() as reply:
        return reply.status, reply.read().decode()


def ask_json(address, path, **options):
    status, text = ask(address, path, **options)
    assert status == 200, text
    return json.loads(text)


def load_yaml(name):
    return yaml.safe_load((DEPLOY / name).read_text())


def alert_rules():
    return [rule for group in load_yaml("prometheus/alerts.yml")["groups"] for rule in group["rules"]]


def dashboard_queries():
    """As Grafana would send them."""
    panels = json.loads((DEPLOY / "grafana/dashboard.json").read_text())["panels"]
    queries = [target["expr"] for panel in panels for target in panel["targets"]]
    return [query.replace("$job", "tweetnorm").replace("$__rate_interval", "1m") for query in queries]


def recipe(heading, language="python"):
    """The code under a heading of docs/recipes.md."""
    section = (ROOT / "docs/recipes.md").read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return re.search(rf"```{language}\n(.*?)```", section, re.DOTALL)[1]


def docker_stages():
    """The Dockerfile's instructions, as a list of (name, rest) for each stage."""
    stages = []
    for name, rest in re.findall(r"^([A-Z]+) (.*)", (DEPLOY / "Dockerfile").read_text(), re.MULTILINE):
        if name == "FROM":
            stages.append([])
        if stages:
            stages[-1].append((name, rest))
    return stages
