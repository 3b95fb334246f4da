"""Runs the app for `tweetnorm worker`, which has no user code, and its own way with signals and logs."""

import asyncio
import signal
import sys
from contextlib import nullcontext

from worker.stream.app import App
from worker.stream.ground import Ground

SIGNALS = signal.SIGTERM, signal.SIGINT


def run_alone(ground: Ground, supervised: bool) -> None:
    """Until SIGTERM or SIGINT, or until the supervisor, which holds our standard input, is gone."""

    async def main() -> None:
        loop, app = (
            asyncio.get_running_loop(),
            App(ground.cluster.connection, ground.names, lambda: nullcontext(ground)),
        )
        early: list[int] = []

        def orphaned() -> None:
            loop.remove_reader(sys.stdin)
            app.batch_loop.stop()

        for number in SIGNALS:
            signal.signal(number, lambda number, _: early.append(number))
        await app.start()
        for number in SIGNALS:  # the loop's own handlers would wait for the end of a batch
            signal.signal(number, lambda *_: app.batch_loop.stop())
        if early:
            app.batch_loop.stop()
        if supervised:
            loop.add_reader(sys.stdin, orphaned)
        assert app.running
        try:
            await app.running
        finally:
            await app.stop()

    asyncio.run(main())
