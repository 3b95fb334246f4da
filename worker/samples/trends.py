"""Publishes a restored word whenever its uses within one hour reach 10, 100, 1,000 and so on.

faust -A worker.samples.trends worker
"""

from datetime import timedelta
from typing import Any

from worker.app import app, normalized

HOUR = timedelta(hours=1)
MILESTONES = {10**power for power in range(1, 10)}

words = app.topic(f"{app.conf.id}-words", key_type=str, value_type=str, internal=True)
trending = app.topic(f"{app.conf.id}-trending", key_type=str, internal=True)
uses = app.Table("uses", default=int).tumbling(HOUR, expires=24 * HOUR).relative_to_stream()


@app.agent(normalized)
async def split(records: Any) -> None:
    """Keyed by the word, all its uses reach one worker."""
    async for event in records.events():
        for edit in event.value.get("edits", ()) if event.value else ():
            word = edit["replacement"].lower()
            await words.send(key=word, value=word, timestamp=event.message.timestamp)


@app.agent(words)
async def count(stream: Any) -> None:
    await trending.maybe_declare()  # Faust makes only the topics that it reads
    async for event in stream.events():
        uses[word := event.value] += 1
        if (so_far := uses[word].value()) in MILESTONES:
            hour = int(event.message.timestamp // 3600 * 3600)
            await trending.send(key=word, value={"word": word, "hour": hour, "uses": so_far})
