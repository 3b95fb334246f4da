"""JSON documents with their posts inside, and the files that users have reported."""

import json
import random
import re
import shlex
import tracemalloc

import pandas as pd
import pytest

from schemas import ReadOptions
from schemas.limits import MAX_RECORD_BYTES
from tests.conftest import unavailable
from tests.files.reading import read_file
from worker.files import FileError, FileOptions, read_records
from worker.files.exports import at_path, export_batches


def message(text, **more):
    return {"id": 1, "type": "message", "date": "2024-10-26T10:00:00", "from": "cafe", "text": text} | more


def note(content):
    return {"type": "Create", "actor": "https://a.example/cafe", "object": {"id": "1", "content": content}}


TABLE = pd.DataFrame({"id": [1850000000000000001, 2], "text": ["one", "two & so"]}, index=[10, 9])
DOCUMENTS = {
    "a chat": {
        "messages": [message("", type="service"), message("one"), message(["two ", {"text": "& so"}])]
    },
    "every chat": {
        "contacts": {"list": [{"name": "a b"}]},
        "chats": {"list": [{"messages": []}, {"messages": [message("one")]}]},
        "left_chats": {"list": [{"messages": [message("two & so")]}]},
    },
    "content": {"guild": {}, "messages": [{"content": "one"}, {"content": "two & so", "embeds": [{}]}]},
    "comments": {
        "title": "a video",
        "description": "of it",
        "comments": [{"text": "one"}, {"text": "two & so"}],
    },
    "a reply": {"status": "ok", "message": "success", "messages": [{"text": "one"}, {"text": "two & so"}]},
    "pages": [{"ok": True, "messages": [{"text": "one"}]}, {"ok": True, "messages": [{"text": "two & so"}]}],
    "an outbox": {
        "orderedItems": [
            note("<p>one</p>"),
            {"type": "Announce", "actor": "a", "object": "b"},
            note("two &amp; so"),
        ]
    },
    **{
        form: json.loads(TABLE.to_json(orient=form))
        for form in ("columns", "split", "index", "table", "records")
    },
    "lists": TABLE.to_dict("list"),
}


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("name", DOCUMENTS)
def test_the_posts_of_a_document_are_found(texts, name, indent):
    assert texts("a.json", json.dumps(DOCUMENTS[name], indent=indent)) == (["one", "two & so"], [])


def test_ids_keep_their_digits(read):
    assert [post.id for post in read("a.json", TABLE.to_json())[0]] == ["1850000000000000001", "2"]


@pytest.mark.parametrize(
    "document",
    [
        {"board": {"threads": [{"tags": ["a"], "replies": [{"text": "thx a lot"}, {"text": "see you"}]}]}},
        {"it's.odd": {"rows": [{"who": "a", "said": {"raw": "thx a lot"}}, {"said": {"raw": "see you"}}]}},
        {"name": "a chat", "messages": [{"said": "thx a lot"}, {"said": "see you"}]},
        [{"thread": 1, "replies": [{"text": "thx a lot"}, {"text": "see you"}]}],
        {"by": {"a": [{"text": "thx a lot"}], "b": [{"text": "see you"}]}},
        {"messages": [], "notes": [{"text": "thx a lot"}, {"text": "see you"}]},
        {"threads": [{"text": "thx a lot", "comments": []}, {"text": "see you"}]},
        {"caption": "a video", "comments": [{"text": "thx a lot"}, {"text": "see you"}]},
        {"lines": ["thx a lot", "see you"]},
    ],
)
def test_where_it_cannot_tell_the_message_has_flags_that_work(texts, document):
    with pytest.raises(FileError) as refusal:
        texts("a.json", json.dumps(document))
    words = shlex.split(re.search("--posts [^;]*", str(refusal.value))[0])
    flags = {flag[2:].replace("-", "_"): value for flag, value in zip(words[::2], words[1::2], strict=True)}
    assert texts("a.json", json.dumps(document), **flags) == (["thx a lot", "see you"], [])


def test_a_path_that_is_not_there_is_reported(texts):
    assert texts("a.json", '{"messages": [{"text": "u"}]}', posts="mesages") == ([], [1])


@pytest.mark.parametrize(
    "odd", ['{"id":1,"comments":[{"text":"no"}]}', '{"columns":["text"]}', '{"error":{"message":"too many"}}']
)
def test_an_odd_first_record_does_not_make_an_export_of_a_file_of_posts(texts, odd):
    assert texts("a.jsonl", f'{odd}\n{{"text":"a"}}\n') == (["a"], [1])
    assert texts("a.json", f'[{odd},\n{{"text":"a"}}]') == (["a"], [1])


def test_another_list_of_posts_is_told_of_and_an_empty_chat_has_none(texts, capsys):
    document = {"comments": [{"text": "a"}], "chat": {"messages": [{"text": "b"}, {"text": "c"}]}}
    assert texts("a.json", json.dumps(document)) == (["b", "c"], [])
    assert "For the texts in comments" in capsys.readouterr().err
    assert texts("a.json", '{"name": "a chat", "messages": []}') == ([], [])


def test_a_post_with_comments_is_the_post(texts):
    assert texts("a.json", '{"text": "u", "comments": [{"text": "no"}]}') == (["u"], [])


def test_a_bad_item_costs_itself_and_a_cut_export_gives_what_it_has(texts):
    content = json.dumps({"messages": [{"text": "a"}, {"text": 5}, {"text": "b"}, {"text": "c"}]}, indent=1)
    found, broken = texts("a.json", content[:-14])
    assert (found, len(broken)) == (["a", "b"], 2)


def test_how_the_bytes_arrive_changes_nothing():
    document = {
        "n": -12.5e3,
        "x": [[], {"y": "]"}],
        "messages": [{"text": "é😀", "n": 1}, "b", {"text": 'c"'}],
    }
    content, chance = json.dumps(document, ensure_ascii=False).encode(), random.Random(1)
    for _ in range(200):
        size = chance.randint(1, 9)
        blocks = (content[at : at + size] for at in range(0, len(content), size))
        (batch,) = export_batches("a", blocks, at_path("messages"))
        assert ([json.loads(value)["text"] for value in batch.values], batch.broken) == (
            ["é😀", "b", 'c"'],
            [],
        )


@pytest.mark.parametrize("form", ["messages", "data", "columns"])
def test_an_export_may_be_larger_than_a_record_and_is_not_held_many_times_over(tmp_path, form):
    text, count = "thx " * 1000, MAX_RECORD_BYTES // 2000
    columns = {"text": dict.fromkeys(range(count), text), "id": {number: number for number in range(count)}}
    (path := tmp_path / "a.json").write_text(
        json.dumps(columns if form == "columns" else {form: [{"text": text}] * count})
    )
    tracemalloc.start()
    records = sum(1 for _ in read_records([path], ReadOptions(), FileOptions()))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert records == count
    assert peak < 4 * path.stat().st_size


def test_every_reported_file(data):
    folder = data.parent / "reported"
    if not folder.is_dir():
        unavailable("the reported files are not beside the data")
    cases = [
        case
        for line in (folder / "files.jsonl").read_text().splitlines()
        if (case := json.loads(line))["texts"]
    ]
    found = {case["kind"]: read_file(folder / case["file"]) for case in cases}
    assert {kind: ([post.text for post in posts], broken) for kind, (posts, broken) in found.items()} == {
        case["kind"]: (case["texts"], []) for case in cases
    }
