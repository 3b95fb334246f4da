"""Reads a file as `feed` and a worker do between them, which needs no model."""

from pathlib import Path

from schemas import Reader, ReadOptions, Unreadable
from schemas.post import is_post
from worker.files import Broken, FileOptions, read_records


def read_file(path, text_field=None, id_field=None, **file_options):
    """The file's posts, and the parts of it that are broken."""
    posts, broken = [], []
    reader = Reader(ReadOptions())
    for record in read_records([path], ReadOptions(text_field, id_field), FileOptions(**file_options)):
        if isinstance(record, Broken):
            broken.append(record)
            continue
        try:
            posts += filter(is_post, reader.read(record.value))
        except Unreadable as error:
            broken.append(Broken(record.topic, record.offset, error))
    return posts, broken


def save(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name
