"""The status page's files, and the JSON that it asks for."""

import re
import threading
from http import HTTPStatus
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any
from wsgiref.types import WSGIEnvironment

import orjson

from normalizer import RULES, Normalizer
from worker.stream.pulse import RECENT_POSTS
from worker.web.observer import Observer
from worker.web.server import Page, Reply, plain

FILES = {
    "/": ("index.html", "text/html"),
    "/status.css": ("status.css", "text/css"),
    "/status.js": ("status.js", "text/javascript"),
}
MAX_TRIED_CHARACTERS = 1000  # index.html has the same
MAX_TRIED_BYTES = 12 * MAX_TRIED_CHARACTERS + 100  # JSON may spell a character as two escapes
# A site can point a name of its own at 127.0.0.1, and so read from a visitor's loopback. It cannot use these.
LOCAL_HOST = re.compile(r"(localhost|127(\.\d+){3}|\[::1\])(:\d+)?", re.IGNORECASE)


class StatusPage:
    def __init__(self, observer: Observer, normalizer: Normalizer, host: str, show_posts: bool) -> None:
        self._observer, self._normalizer, self._show_posts = observer, normalizer, show_posts
        self._is_private = bool(LOCAL_HOST.fullmatch(host))
        self._trying = threading.Lock()

    def pages(self) -> dict[str, Page]:
        return {
            **dict.fromkeys(FILES, file),
            "/status.json": self.status,
            "/counters.json": lambda _: as_json(self._observer.group_counters()),
            "/try": self.try_post,
        }

    def status(self, request: WSGIEnvironment) -> Reply:
        observer, verdict = self._observer, self._observer.verdict
        partitions = [
            place._asdict() | {"process": pid} for pid, places in verdict.places.items() for place in places
        ]
        return as_json(
            {
                "group": observer.names.group,
                "input": observer.names.input_topic,
                "output": observer.names.output_topic,
                "model": self._normalizer.model_id,
                "rules": RULES,
                "problem": verdict.unready,
                "healthy": not verdict.unhealthy,
                "processes": len(verdict.places),
                "posts_per_second": verdict.posts_per_second,
                "history": list(observer.history),
                "partitions": sorted(partitions, key=lambda each: each["partition"]),
                "posts": self._recent_posts(request.get("HTTP_HOST", "")),
            }
        )

    def _recent_posts(self, asked_host: str) -> list[dict[str, Any]] | None:
        if not self._show_posts or (self._is_private and not LOCAL_HOST.fullmatch(asked_host)):
            return None
        in_turn = zip_longest(*(pulse.recent for pulse in self._observer.board.read()))
        return list(filter(None, chain.from_iterable(in_turn)))[:RECENT_POSTS]

    def try_post(self, request: WSGIEnvironment) -> Reply:
        """Nothing is published, counted or logged. Short texts, one at a time, spare the stream."""
        if request["REQUEST_METHOD"] != "POST" or not request["CONTENT_TYPE"].startswith("application/json"):
            return plain('POST {"text": "u r gr8"} as application/json.', HTTPStatus.BAD_REQUEST)
        too_long = plain(f"Try at most {MAX_TRIED_CHARACTERS:,} characters.", HTTPStatus(413))
        try:
            if (length := int(request.get("CONTENT_LENGTH") or 0)) > MAX_TRIED_BYTES:
                return too_long
            text = orjson.loads(request["wsgi.input"].read(max(0, length)))["text"]
        except OSError, ValueError, KeyError, TypeError:
            text = None
        if not isinstance(text, str):
            return plain('Send JSON such as {"text": "u r gr8"}.', HTTPStatus.BAD_REQUEST)
        if len(text) > MAX_TRIED_CHARACTERS:
            return too_long
        with self._trying:
            return as_json(self._normalizer.normalize(text))


def file(request: WSGIEnvironment) -> Reply:
    name, kind = FILES[request["PATH_INFO"]]
    return Reply((Path(__file__).with_name("page") / name).read_bytes(), f"{kind}; charset=utf-8")


def as_json(value: Any) -> Reply:
    return Reply(orjson.dumps(value), "application/json")
