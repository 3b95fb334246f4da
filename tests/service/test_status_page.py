"""The page in headless Chromium, served by `demo --serve` and by a worker."""

import json
import os
import re
import signal
import socket
from collections import Counter
from contextlib import contextmanager

import pytest

from tests.service.tools import ask, ask_json, plain_environment, run
from tests.stream.rig import PATIENCE, TWEETNORM, Stream, Worker, edits_by_rule, wait_until
from worker.counts import Counts
from worker.stream.counters import Row

MARKUP = "😍 thx <img src=x onerror=\"document.title='ran'\"> <b>ppl</b> &amp;"
LONG_POST = f"thx ppl https://example.com/{'a' * 200} " + "The report is ready. " * 50
JSON = {"Content-Type": "application/json"}


@contextmanager
def serving(*arguments):
    demo = Worker([*TWEETNORM, "demo", "--serve", "--web-port=0", *arguments], env=plain_environment())
    try:
        wait_until(lambda: demo.poll() is not None or "until Ctrl-C" in demo.log, "the demo serves")
        assert demo.poll() is None, demo.log
        yield re.search(r"status page is at (\S+)", demo.log)[1]
        demo.send_signal(signal.SIGINT)
        assert demo.wait(PATIENCE) == 0, demo.log
        assert demo.log.endswith("until Ctrl-C.\n")
    finally:
        demo.kill()
        demo.wait()


@pytest.fixture(scope="module")
def samples():
    with serving() as address:
        yield address


@pytest.fixture(scope="module")
def crowded(kafka):
    """A worker whose group has counted nine digits of everything, and has just read a long post."""
    many = 987_654_321
    counts = Counts(
        many, many, 0, 0, Counter(normalized=many), Counter(no_text=many), Counter(abbreviation=many)
    )
    with Stream(kafka.address) as stream:
        stream.create(stream.input)
        stream.create(stream.changelog, settings={"cleanup.policy": "compact"})
        stream.send([{"key": "0", "value": Row(counts=counts).to_bytes()}], topic=stream.changelog)
        stream.send([LONG_POST.encode()])
        yield stream.worker("--show-posts").wait_for("started")["web"]


def texts(browser, selector):
    """In one step, as the page replaces its elements every second."""
    script = "return Array.from(document.querySelectorAll(arguments[0]), each => each.textContent)"
    return browser.execute_script(script, selector)


def shown(browser, selector, expected):
    wait_until(lambda: texts(browser, selector) == expected, f"{selector} shows {expected}")


def type_in(browser, text):
    script = "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input'))"
    browser.execute_script(script, browser.find_element("id", "try"), text)  # the driver cannot type emoji


def test_the_demo_keeps_a_live_page_that_needs_nothing_from_outside(browser, samples):
    browser.get(samples)
    shown(browser, "#state", ["healthy"])
    shown(browser, "#partitions b", [f"Partition {number}" for number in range(4)])
    wait_until(lambda: float(texts(browser, "#rate")[0]) > 0, "there is throughput")
    wait_until(lambda: texts(browser, "#posts")[0] not in ("–", "14"), "more posts are counted")
    assert len(texts(browser, "#stream li")) == 5

    browser.find_element("id", "try").send_keys("thx ppl")
    shown(browser, "#tried", ["thanks people"])
    assert texts(browser, "#edits del") == ["thx", "ppl"]
    assert all("abbreviation" in edit for edit in texts(browser, "#edits li"))

    fetched = browser.execute_script("return performance.getEntriesByType('resource').map(each => each.name)")
    assert fetched and all(address.startswith(f"{samples}/") for address in fetched)
    assert browser.get_log("browser") == []


def test_a_users_file_is_charted_exactly_and_its_posts_stay_text(browser, tmp_path):
    (tmp_path / "posts.txt").write_text(f"{MARKUP}\nu goin home\n")
    with serving(tmp_path / "posts.txt", "--output", tmp_path / "out.jsonl") as address:
        records = list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))
        browser.get(address)
        shown(browser, "#posts", ["2"])
        chart = dict(zip(texts(browser, "#rules th"), map(int, texts(browser, "#rules .count")), strict=True))
        assert {rule: count for rule, count in chart.items() if count} == edits_by_rule(records)
        widths = browser.execute_script(
            "return Array.from(document.querySelectorAll('.bar'), b => b.offsetWidth)"
        )
        assert [width / widths[0] for width in widths] == pytest.approx(
            [count / max(chart.values()) for count in chart.values()], abs=0.01
        )

        type_in(browser, MARKUP)
        shown(browser, "#tried", [records[0]["normalized"]])
        wait_until(lambda: len(texts(browser, "#stream li")) == 2, "both posts are shown")
        assert texts(browser, "#stream li")[1].startswith("😍 thxthanks <img src=x")
        assert texts(browser, "img, #stream b, #tried b") == []
        assert browser.title == "tweetnorm: tweetnorm"
        assert ask_json(address, "/counters.json")["records"] == 2
    shown(browser, "#state", ["the worker does not answer"])


def test_a_worker_shows_no_posts_unless_told_to(browser, embedded):
    embedded.send([b"thx for the secret"])
    worker = embedded.worker()
    address = worker.wait_for("started")["web"]
    browser.get(address)
    shown(browser, "#posts", ["1"])
    shown(browser, "#state", ["healthy"])

    assert "--show-posts" in texts(browser, "#stream-note")[0]
    assert not any(
        "secret" in ask(address, path)[1] for path in ("/status.json", "/counters.json", "/metrics")
    )
    worker.stop()
    assert [line["event"] for line in map(json.loads, worker.log.splitlines())] == [
        "started",
        "reading",
        "stopped",
    ]


def test_a_long_paste_is_tried_whole_or_refused_and_a_foreign_one_is_explained(browser, samples):
    browser.get(samples)
    shown(browser, "#state", ["healthy"])
    long = "The report is ready. " * 1000
    assert browser.find_element("id", "try").get_dom_attribute("maxlength") is None
    type_in(browser, f"{long}thx")
    shown(browser, "#tried", [f"{long}thanks"])
    assert re.search(r"abbreviation, confidence [01]\.\d\d", texts(browser, "#edits li")[0])

    type_in(browser, long * 100)
    shown(browser, "#try-problem", ["That is too long: try at most 25,000 characters."])
    assert texts(browser, "#tried") == [""]

    type_in(browser, "no se si voy a ir hoy a la playa con mis amigos porque hace mucho calor")
    shown(browser, "#try-note", ["Left alone: this does not look like English."])


# The text, of any element, that reaches past its card or the window.
CLIPPED = """
return Array.from(document.querySelectorAll("header *, main :not(svg *)")).filter((each) => {
  const range = new Range();
  range.selectNodeContents(each);
  const edge = (each.closest("li, section") ?? document.body).getBoundingClientRect().right;
  return range.getBoundingClientRect().right > Math.min(edge, document.documentElement.clientWidth) + 0.5;
}).map((each) => each.textContent.slice(0, 40));
"""


@pytest.mark.parametrize("width", [320, 390, 600, 1000])
def test_large_counts_and_long_posts_fit_a_narrow_screen(browser, crowded, width):
    screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    try:
        browser.get(crowded)
        shown(browser, "#posts", ["987,654,322"])
        type_in(browser, LONG_POST)
        wait_until(
            lambda: texts(browser, "#edits li") and texts(browser, "#stream li"), "the posts are shown"
        )
        assert browser.execute_script(CLIPPED) == []
        scrolls = "const post = document.querySelector('#stream li'); return getComputedStyle(post).overflowY"
        assert browser.execute_script(scrolls) == "auto"
    finally:
        browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def test_the_page_warns_of_dead_letters_until_good_records_come(browser, embedded):
    embedded.send([b'{"unknown": "thx"}'] * 20)
    worker = embedded.worker()
    browser.get(worker.wait_for("started")["web"])
    shown(browser, "#state", ["records are going to dead letters"])
    assert re.search("no_text.*--text-field.*tweetnorm dead", texts(browser, "#notice")[0])

    embedded.send_posts(range(20))
    shown(browser, "#state", ["healthy"])
    assert texts(browser, "#notice") == [""]


def test_old_figures_are_marked_while_kafka_or_the_worker_is_away_and_only_then(browser, real, kafka):
    def is_faded():
        return browser.find_element("id", "lag").value_of_css_property("opacity") != "1"

    worker = real.worker()
    browser.get(worker.wait_for("started")["web"])
    for process, name in (kafka.processes[0], "Kafka"), (worker, "The worker"):
        shown(browser, "#state", ["healthy"])
        assert not is_faded()
        process.send_signal(signal.SIGSTOP)
        try:
            type_in(browser, f"thx {name}")
            wait_until(is_faded, "the figures fade")
            assert texts(browser, "#notice")[0].startswith(
                f"{name} does not answer, so the faded figures are from"
            )
            shown(browser, "#try-problem", ["The worker does not answer." if process is worker else ""])
        finally:
            process.send_signal(signal.SIGCONT)
    shown(browser, "#tried", ["thanks The worker"])
    assert texts(browser, "#try-problem, #notice") == ["", ""]


def test_a_frozen_child_fails_healthz_and_its_partitions_are_counted_once(browser, real):
    worker = real.worker("--processes", "2", "--session-timeout", "6", "--stall-timeout", "10")
    address = worker.wait_for("started")["web"]
    browser.get(address)

    def holders():
        return {held["process"] for held in ask_json(address, "/status.json")["partitions"]}

    wait_until(lambda: len(holders()) == 2, "both children read")
    frozen, other = holders()
    os.kill(frozen, signal.SIGSTOP)
    try:
        wait_until(lambda: holders() == {other}, "the other child has taken over")
        assert re.match(f"process {frozen} has been silent", ask(address, "/healthz")[1])
        assert worker.metric("partitions") == 4
        shown(browser, "#held", ["4, in 2 processes"])
    finally:
        os.kill(frozen, signal.SIGCONT)


def test_the_page_is_served_on_ipv6_loopback():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6")
    with serving("--web-host", "::1") as address:
        assert address.startswith("http://[::1]:")
        wait_until(lambda: ask_json(address, "/status.json")["posts"], "posts are shown")
        assert ask_json(address, "/status.json", headers={"Host": "example.com"})["posts"] is None


def test_posts_on_loopback_are_withheld_from_a_page_of_another_site(samples):
    wait_until(lambda: ask_json(samples, "/status.json")["posts"], "posts are shown")
    assert ask_json(samples, "/status.json", headers={"Host": "localhost.example.com"})["posts"] is None


@pytest.mark.parametrize(
    ("body", "headers", "status"),
    [
        (json.dumps({"text": "😍" * 25_000}), JSON, 200),
        (json.dumps({"text": "u" * 25_001}), JSON, 413),
        ("", JSON | {"Content-Length": str(10**9)}, 413),
        ("", JSON | {"Content-Length": "-1"}, 400),
        ("", JSON | {"Content-Length": "many"}, 400),
        ('{"text": 5}', JSON, 400),
        ('{"text": "\\ud83d"}', JSON, 400),
        ("[]", JSON, 400),
        ('{"text": "a form of another site could send this"}', {"Content-Type": "text/plain"}, 400),
        (None, {}, 400),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_may_be_tried_is_bounded(samples, body, headers, status):
    assert ask(samples, "/try", body, headers)[0] == status


def test_other_paths_are_not_served(samples):
    assert [ask(samples, path)[0] for path in ("/index.html", "/../status.py", "/page/")] == [404] * 3


def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        failed = run(*TWEETNORM, "demo", "--serve", "--web-port", port, status=1)
    assert f"Cannot listen on 127.0.0.1:{port}" in failed.stderr
