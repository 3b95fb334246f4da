"""The driver leans on Faust's private members. These fail when an upgrade moves them."""

import asyncio
import re
from importlib.metadata import version
from pathlib import Path

import faust
import pytest

import worker
from worker.stream.counters import Row
from worker.stream.faust_driver import BatchApp, BatchSchema, CounterTable


class Script:
    """Stands where a Member would, and notes what the driver asks of it."""

    def __init__(self, fetches, stopping):
        self.fetches, self.calls = list(fetches), []
        self.stop = lambda loop=asyncio.get_running_loop(): loop.call_soon_threadsafe(stopping.set)  # noqa: B008

    def fetch(self):
        self.calls.append(("fetch",))
        return self.fetches.pop(0) if self.fetches else self.stop() and []

    def __getattr__(self, name):
        return lambda *arguments: self.calls.append((name, *arguments))


def run(fetches, calls):
    async def main():
        app, stopping = BatchApp("test"), asyncio.Event()
        table, member = app.tables.add(CounterTable(app)), Script(fetches, stopping)
        member.calls = calls

        @app.agent(app.topic("in", schema=BatchSchema()))
        async def agent(stream):
            async for event in stream.noack().events():
                table[0] = Row(next=1 // event.value[0])
                calls.append(("agent", event.value))
                event.ack()

        await app.start()
        try:
            await app.batch_consumer.consume(member, stopping)
        finally:
            await app.stop()
        return table

    return asyncio.run(main())


def test_faust_is_the_release_that_the_driver_was_written_against():
    assert version("faust-streaming") == "0.15.3", (
        "read faust_driver.py against the new release, then change this"
    )


@pytest.mark.parametrize(
    "name", ["_new_transport", "_new_producer_transport", "_on_agent_error", "_create_directories"]
)
def test_what_the_driver_overrides_exists(name):
    assert name in vars(faust.App)
    assert name in vars(BatchApp)


def test_only_the_driver_imports_from_inside_faust():
    inside = re.compile(r"^\s*(from|import) (faust\.|mode\b)", re.MULTILINE)
    sources = Path(worker.__file__).parent.rglob("*.py")
    assert [path.name for path in sources if inside.search(path.read_text())] == ["faust_driver.py"]


def test_each_batch_is_one_event_and_the_next_is_fetched_after_the_agent():
    calls = []
    table = run([[1, 2], [], [1]], calls)
    assert [call[0] for call in calls[:-3]] == ["join", "fetch", "agent", "fetch", "fetch", "agent"]
    assert (calls[2], calls[-4:]) == (("agent", [1, 2]), [("agent", [1]), ("fetch",), ("drain",), ("leave",)])
    assert (table[0], table.unsaved) == (Row(next=1), {0})
    assert table.changelog_topic_name == "test-counters-changelog"


def test_an_agents_error_commits_nothing_and_ends_the_run():
    calls = []
    with pytest.raises(ZeroDivisionError):
        run([[0], [1]], calls)
    assert calls == [("join",), ("fetch",), ("leave",)]
