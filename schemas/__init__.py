"""Wire formats: source records to posts, the output record and the dead letter."""

from pathlib import Path
from typing import Literal

import orjson

from schemas.dead_letter import DeadLetter
from schemas.errors import FormatError, Reason, Unreadable
from schemas.output import output_records, parse_output
from schemas.post import Deletion, Fields, Post, Posts, ReadOptions
from schemas.records import RawRecords
from schemas.sources import Reader

__all__ = [
    "DeadLetter",
    "Deletion",
    "FormatError",
    "Post",
    "Posts",
    "RawRecords",
    "ReadOptions",
    "Reader",
    "Reason",
    "Unreadable",
    "json_schema",
    "output_records",
    "parse_output",
]


def json_schema(name: Literal["output", "dead-letter", "delete"]) -> Fields:
    schema: Fields = orjson.loads((Path(__file__).parent / "json" / f"{name}.schema.json").read_bytes())
    return schema
