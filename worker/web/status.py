"""The status page's files, and the JSON that it asks for."""

import re
import threading
from dataclasses import asdict
from http import HTTPStatus
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any
from wsgiref.types import WSGIEnvironment

import orjson

from normalizer import RULES, Normalizer
from normalizer.core import READS_AS_FOREIGN
from schemas import Reason
from worker.stream.pulse import RECENT_POSTS
from worker.web.observer import Observer
from worker.web.server import Page, Reply, in_address, plain

FILES = {
    "/": ("index.html", "text/html"),
    "/status.css": ("status.css", "text/css"),
    "/status.js": ("status.js", "text/javascript"),
}
MAX_TRIED_CHARACTERS = 25_000  # X's longest post
MAX_TRIED_BYTES = 12 * MAX_TRIED_CHARACTERS + 100  # JSON may spell a character as two escapes
# A site can point a name of its own at 127.0.0.1, and so read from a visitor's loopback. It cannot use these.
LOCAL_HOST = re.compile(r"(localhost|127(\.\d+){3}|\[::1\])(:\d+)?", re.IGNORECASE)

FIELDS_STEP = "Name the field that holds the post with --text-field."
# What to do when most records become dead letters for one reason.
NEXT_STEPS = {
    Reason.BAD_ENCODING: "Have the producer write UTF-8.",
    Reason.BAD_JSON: "Have the producer write one whole JSON value, or plain text, in each record.",
    Reason.UNSUPPORTED_FORMAT: "Have the producer write JSON or text. For Avro, check --schema-registry.",
    Reason.NO_TEXT: FIELDS_STEP,
    Reason.WRONG_TYPE: FIELDS_STEP,
    Reason.NO_ID: "Check --id-field, and that records have keys if the output is compacted.",
    Reason.TOO_DEEP: FIELDS_STEP,
    Reason.TOO_LARGE: "Have the producer write fewer or shorter posts in a record.",
    Reason.OUTPUT_TOO_LARGE: "Keep fewer fields with --extra, or raise the size limit of outputs.",
}


class StatusPage:
    def __init__(self, observer: Observer, normalizer: Normalizer, host: str, show_posts: bool) -> None:
        self._observer, self._normalizer, self._show_posts = observer, normalizer, show_posts
        self._is_private = bool(LOCAL_HOST.fullmatch(in_address(host)))
        self._trying = threading.Lock()

    def pages(self) -> dict[str, Page]:
        return {
            **dict.fromkeys(FILES, file),
            "/status.json": self.status,
            "/counters.json": lambda _: as_json(self._observer.group_counters()),
            "/try": self.try_post,
        }

    def status(self, request: WSGIEnvironment) -> Reply:
        observer, verdict = self._observer, self._observer.verdict()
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
                "longest_try": MAX_TRIED_CHARACTERS,
                "problem": verdict.unready,
                "healthy": not verdict.unhealthy,
                "kafka_answers": verdict.kafka_answers,
                "warning": verdict.dead_reason and dead_letter_warning(verdict.dead_reason),
                "other_configs": observer.other_configs(),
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
        """Nothing is published, counted or logged. One text at a time spares the stream."""
        if request["REQUEST_METHOD"] != "POST" or not request["CONTENT_TYPE"].startswith("application/json"):
            return plain('POST {"text": "u r gr8"} as application/json.', HTTPStatus.BAD_REQUEST)
        too_long = plain(
            f"That is too long: try at most {MAX_TRIED_CHARACTERS:,} characters.", HTTPStatus(413)
        )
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
            result = self._normalizer.normalize(text)
            words = [] if result.edits else self._normalizer.explain(text)
        return as_json(asdict(result) | {"foreign": any(word.decision == READS_AS_FOREIGN for word in words)})


def dead_letter_warning(reason: str) -> str:
    step = NEXT_STEPS.get(Reason(reason), "Please report this as a bug.")
    return (
        f"The latest records have become dead letters, most for the reason {reason}. {step} "
        "“tweetnorm dead” lists them, and “tweetnorm dead --resend” sends them back."
    )


def file(request: WSGIEnvironment) -> Reply:
    name, kind = FILES[request["PATH_INFO"]]
    return Reply((Path(__file__).with_name("page") / name).read_bytes(), f"{kind}; charset=utf-8")


def as_json(value: Any) -> Reply:
    return Reply(orjson.dumps(value), "application/json")
