"""Compression, archives and folders."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
from compression import zstd

import pytest

from tests.files.reading import read_file
from worker.files import FileError

LINES, TABLE = b'{"text":"one"}\n{"text":"two"}\n', b"id,text\n3,three\n"


def long_window(content):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    return packer.compress(content) + packer.flush()


PACKERS = [gzip.compress, bz2.compress, lzma.compress, zstd.compress, long_window]


def tar_of(files):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for name, content in files.items():
            (info := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return packed.getvalue()


def zip_of(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize("pack", PACKERS)
def test_any_compression_is_told_by_its_bytes_and_may_be_in_parts(texts, pack):
    assert texts("posts", pack(LINES) + pack(LINES)) == (["one", "two"] * 2, [])
    assert texts("posts", pack(tar_of({"a.jsonl": LINES, "b.csv": TABLE}))) == (["one", "two", "three"], [])


def test_a_post_may_begin_as_bzip2_does(texts):
    assert texts("a.txt", "BZh9 is the magic\n") == (["BZh9 is the magic"], [])


EXPORT = {
    "export/README.txt": b"About this export\n",
    "export/a/1.json.bz2": bz2.compress(LINES),
    "export/b.csv": TABLE,
    "export/photo.jpg": b"\xff\xd8\xff\xe0",
    "export/script.js": b"function main() {}\n",
    "export/scores.csv": b"id,score,rank\n1,2,3\n",
    "export/users.json": b'[{"id": 1, "name": "cafe"}]',
    "export/.hidden.csv": TABLE,
    "__MACOSX/export/._b.csv": b"\0\5\26\7",
}


@pytest.mark.parametrize("container", ["folder", "zip", "tar"])
def test_an_export_gives_its_posts_in_order_and_names_what_was_passed_over(tmp_path, capsys, container):
    if container == "folder":
        for name, content in EXPORT.items():
            (path := tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    else:
        (tmp_path / "in").write_bytes((zip_of if container == "zip" else tar_of)(EXPORT))
    before = sorted(tmp_path.rglob("*"))
    posts, broken = read_file(tmp_path / "in")
    assert ([post.text for post in posts], broken) == (["one", "two", "three"], [])
    said = capsys.readouterr().err
    assert all(name in said for name in ("README.txt", "photo.jpg", "script.js", "scores.csv", "users.json"))
    assert sorted(tmp_path.rglob("*")) == before


def test_an_archive_that_is_cut_gives_what_it_has_and_says_so(tmp_path):
    many = b"".join(b'{"text":"%d"}\n' % (number * 7919) for number in range(200_000))
    (path := tmp_path / "a.tar.gz").write_bytes(
        gzip.compress(tar_of({"a.jsonl": LINES, "b.jsonl": many}))[:-9000]
    )
    posts, broken = read_file(path)
    assert len(posts) > 100_000
    assert broken[-1].is_cut


def test_damage_between_the_files_of_an_archive_is_no_end(texts):
    whole = tar_of({"a.jsonl": LINES, "b.csv": TABLE})
    wrong_sum = gzip.compress(whole)[:-8] + bytes(8)
    for content in whole[:1030] + b"?" + whole[1031:], whole[:1100], wrong_sum:
        found, broken = texts("a.tar", content)
        assert (found[:2], broken) == (["one", "two"], [None])
    assert texts("a.tar", whole + whole) == (["one", "two", "three"] * 2, [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zip_of({"xl/workbook.xml": b"<a/>"}), "Use CSV"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "Use CSV"),
        (zip_of({"photo.jpg": b"\xff"}), "holds no file"),
        (zip_of({"a.csv": b"id,said\n1,u\n"}), "--text-field"),
        (zip_of({"a.csv": TABLE})[:-30], "cannot be read"),
        (tar_of({"inner": zip_of({"a.csv": TABLE})}), "from another archive"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(FileError, match=cause):
        read("posts", content)
