"""Our normalizer in the agent that Faust's manual teaches: an event for each post, and a table."""

from os import environ
from typing import Any

import faust
import orjson

from normalizer import DEFAULT_MODEL, Normalizer

normalizer = Normalizer(environ.get("TWEETNORM_MODEL", DEFAULT_MODEL))
app = faust.App(
    environ["TWEETNORM_GROUP"],
    broker=f"kafka://{environ['TWEETNORM_BROKER']}",
    store="memory://",
    value_serializer="raw",
    topic_partitions=int(environ["TWEETNORM_PARTITIONS"]),
    topic_disable_leader=True,
    producer_linger=0.1,  # by default nearly every post is a request of its own
    web_enabled=False,
)
raw, normalized = (app.topic(environ[f"TWEETNORM_{name}_TOPIC"]) for name in ("INPUT", "OUTPUT"))
counters = app.Table("counters", default=int)


@app.agent(raw)
async def normalize(stream: Any) -> None:
    async for event in stream.events():
        post, origin = orjson.loads(event.value), event.message
        text, lang = post.pop("text"), post.pop("lang")
        result = normalizer.normalize(text, lang)
        record = {
            "schema": 1,
            "id": post.pop("id"),
            "lang": lang,
            "status": result.status,
            "text": text,
            "normalized": result.normalized,
            "edits": result.edits,
            "model": normalizer.model_id,
            "source": {
                "topic": origin.topic,
                "partition": origin.partition,
                "offset": origin.offset,
                "index": 0,
            },
            "extra": post,
        }
        await normalized.send(value=orjson.dumps(record))
        for edit in result.edits:
            counters[edit.rule] += 1


if __name__ == "__main__":
    app.main()
