"""The command, in a process of its own."""

import contextlib
import csv
import gzip
import io
import json
import os
import pty
import re
import resource
import select
import signal
import subprocess
import sys
import termios
import time
from pathlib import Path
from subprocess import PIPE

import pytest

from tests.files.reading import save
from worker.terminal import printable

pytestmark = pytest.mark.usefixtures("run")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's /proc and memory limits")


def large_file(lines=6000):
    """Large enough for several processes. The bulk is not text, so that the test is quick."""
    return save(
        "large.jsonl", "".join(f'{{"id":{n},"text":"thx","pad":"{"x" * 800}"}}\n' for n in range(lines))
    )


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_text_gives_text_and_nothing_else_in_any_locale(run):
    ascii_locale = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert run(stdin="thx ppl 😀\n42\n".encode(), env=ascii_locale) == (0, "thanks people 😀\n42\n", "")


def test_a_broken_line_is_reported_and_the_lines_stay_level(run):
    status, out, err = run(save("a.txt", 'thx\n\n{"cut\n \npls\n'))
    assert (status, out) == (1, "thanks\n\n\n \nplease\n")
    assert err.startswith("a.txt:3: broken JSON")
    assert re.search(r"5 records in .* 2 posts .* 2 skipped, 1 broken; 2 edits", err)


def test_several_files_of_different_kinds(run):
    files = [save("a.txt", "thx"), save("b.csv.gz", gzip.compress(b"id,text\n7,pls\n")), "-"]
    status, out, err = run(*files, stdin=b'[\n{"text": "ppl"},\n\n{"said": "x"}]')
    records = [json.loads(line) for line in out.splitlines()]
    assert [(r["normalized"], r["source"]["topic"], r["source"]["offset"]) for r in records] == [
        ("thanks", "a.txt", 1),
        ("please", "b.csv.gz", 2),
        ("people", "<stdin>", 1),
    ]
    assert status == 1
    assert "<stdin>:4: item 2: the record has no text field; name it with --text-field" in err


def test_flags_for_fields(run):
    record = b'{"post": {"body": "thx", "key": 5}, "a": 1, "b": 2}'
    output = json.loads(
        run("--text-field", "post.body", "--id-field", "post.key", "--extra", "b", stdin=record)[1]
    )
    assert (output["id"], output["normalized"], output["extra"]) == ("5", "thanks", {"b": 2})


def test_to_text_gives_one_line_a_post(run):
    assert run("--to", "text", stdin=b'{"text": "thx\\r\\nall"}')[1] == "thanks all\n"


def test_csv_keeps_the_columns_and_nothing_becomes_a_formula(run):
    first = save("a.csv", 'ID;Text;lon\n1;=1+1;-0.5\n2;@cafe thx;=A1\n3;+1;\n4;"- a\rb";\n')
    _, out, _ = run(first, save("b.csv", "Text,status\nok,new\n"), "--to", "csv")
    assert list(csv.reader(io.StringIO(out, newline=""))) == [
        ["ID", "Text", "lon", "status", "normalized", "status_new"],
        ["1", "'=1+1", "-0.5", "", "'=1+1", "unchanged"],
        ["2", "'@cafe thx", "'=A1", "", "'@cafe thanks", "normalized"],
        ["3", "'+1", "", "", "'+1", "unchanged"],
        ["4", "'- a\rb", "", "", "'- a\rb", "unchanged"],
        ["", "ok", "", "new", "ok", "unchanged"],
    ]


def test_the_output_name_chooses_the_format_and_an_old_file_keeps_its_permissions(run):
    Path(save("out.csv.gz", "old")).chmod(0o600)
    status, out, err = run("-o", "out.csv.gz", stdin=b'{"id": 1, "text": "thx", "n": 2}')
    assert (status, out, "1 post " in err) == (0, "", True)
    assert gzip.decompress(Path("out.csv.gz").read_bytes()) == (
        b'id,lang,text,extra,normalized,status\n1,,thx,"{""n"":2}",thanks,normalized\n'
    )
    assert Path("out.csv.gz").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("arguments", ["a.txt -o link", "-o a.txt < a.txt", "a.txt >> a.txt"])
def test_the_input_is_never_overwritten(tweetnorm, arguments):
    Path("link").symlink_to(save("a.txt", "thx\n"))
    done = subprocess.run(
        f"'{tweetnorm}' normalize {arguments}", shell=True, capture_output=True, timeout=120
    )
    assert (done.returncode, b"its own input" in done.stderr) == (1, True)
    assert Path("a.txt").read_text() == "thx\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.txt", "absent", "-o", "out"], "Cannot read absent: No such file"),
        (["a.txt", "--from", "jsonl", "-o", "out"], "No post could be read"),
        (["a.txt", "-o", "absent/out"], "Cannot write absent/out"),
        (["a.txt", "--encoding", "hex"], "not an encoding"),
    ],
)
def test_a_mistake_is_explained_and_leaves_the_old_output(run, arguments, message):
    save("a.txt", "thx\n"), save("out", "old")
    status, _, err = run(*arguments)
    assert (status > 0, message in err) == (True, True)
    assert (sorted(path.name for path in Path().iterdir()), Path("out").read_text()) == (
        ["a.txt", "out"],
        "old",
    )


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_job_leaves_no_half_written_file(tweetnorm, stop):
    with subprocess.Popen([tweetnorm, "normalize", "-o", "out"], stdin=PIPE, stderr=PIPE) as job:
        job.stdin.write(b"thx\n")
        job.stdin.flush()
        wait_for(lambda: any(path.stat().st_size for path in Path().iterdir()))
        job.send_signal(stop)
        assert job.wait(60) != 0
        assert b"Traceback" not in job.stderr.read()
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    ("start", "line"),
    [("", "{}\n"), ("", '{{"text": "{}"}}\n'), ("id,text\n", "1,{}\n"), ("[\n", '{{"text": "{}"}},\n')],
)
def test_a_live_pipe_is_answered_line_by_line(tweetnorm, start, line):
    with subprocess.Popen(
        [tweetnorm, "normalize", "--to", "text"], stdin=PIPE, stdout=PIPE, bufsize=0
    ) as job:
        job.stdin.write(start.encode())
        for post, answer in [("thx", b"thanks\n"), ("pls", b"please\n")]:
            job.stdin.write(line.format(post).encode())
            assert select.select([job.stdout], [], [], 60)[0]
            assert job.stdout.readline() == answer


def test_head_ends_it_quietly(tweetnorm):
    with subprocess.Popen([tweetnorm, "normalize", large_file()], stdout=PIPE, stderr=PIPE) as job:
        job.stdout.readline()
        job.stdout.close()
        assert (job.stderr.read(), job.wait(60)) == (b"", 0)


def test_several_processes_give_what_one_does(run):
    name = large_file()
    save(name, Path(name).read_bytes().replace(b'"id":4321,', b"oops"))
    (status, out, err), (_, alone, _) = run(name, "--jobs", "3"), run(name, "--jobs", "1")
    assert out == alone
    assert (status, "large.jsonl:4322: " in err, "5,999 posts" in err) == (1, True, True)


@linux_only
def test_no_process_outlives_a_killed_job(tweetnorm):
    with subprocess.Popen([tweetnorm, "normalize", large_file(), "--jobs", "2"], stdout=PIPE) as job:
        job.stdout.readline()
        assert len(Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text().split()) == 2
        job.kill()
        job.communicate(timeout=60)  # returns only when every holder of the pipe has ended


def screen_of(terminal):
    shown = b""
    with contextlib.suppress(OSError):  # how a terminal says that its program has ended
        while piece := os.read(terminal, 4096):
            shown += piece
    os.close(terminal)
    return shown.decode()


@pytest.mark.parametrize("to", ["text", "jsonl", "csv"])
def test_escape_sequences_never_reach_a_terminal(tweetnorm, to):
    name = save("\x1b[2J.txt", 'thx \x1b]0;title\x07 \x9b31m \u202e\n{"cut\n')
    terminal, its_end = pty.openpty()
    with subprocess.Popen([tweetnorm, "normalize", name, "--to", to], stdout=its_end, stderr=its_end):
        os.close(its_end)
        shown = screen_of(terminal)
    assert "\\u001b]0;" in shown
    assert not set(shown) & set("\x1b\x07\x9b\u202e")


def test_printable_spells_out_controls_and_keeps_emoji():
    assert printable("a\x1b[0m\r\n\x9b\ud83d 👩\u200d🍳") == "a\\x1b[0m\\r\\n\\x9b\\ud83d 👩\u200d🍳"


def test_a_long_job_shows_progress_on_a_terminal(tweetnorm):
    terminal, its_end = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    with subprocess.Popen(
        [tweetnorm, "normalize"], stdin=PIPE, stdout=PIPE, stderr=its_end, bufsize=0
    ) as job:
        os.close(its_end)
        job.stdin.write(b"thx\n")
        job.stdout.readline()
        time.sleep(1.1)
        job.stdin.write(b"thx\n")
        job.stdin.close()
        shown = screen_of(terminal)
    assert " posts/s" in shown
    assert "2 records in" in shown


@linux_only
def test_a_line_of_a_gigabyte_is_refused_under_a_cap_on_memory_and_time(run):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (600 * 2**20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    name = save("a.gz", gzip.compress(b"a" * 2**24) * 64 + gzip.compress(b"\nthx\n"))
    status, out, err = run(name, preexec_fn=cap, env={**os.environ, "OPENBLAS_NUM_THREADS": "1"})
    assert (status, out) == (1, "\nthanks\n")
    assert "a.gz:1: the line has more than 16,777,216 bytes" in err


@linux_only
def test_ten_times_the_file_takes_the_same_memory():
    def peak_kilobytes(megabytes):
        block = gzip.compress((b'{"text":"thx","pad":"' + b"x" * 10_000 + b'"}\n') * 100)
        name = save("a.gz", block * megabytes)
        # A child's own account of its peak, as the kernel's starts from the size of this process.
        code = (
            "import atexit; from worker.cli import main; "
            "atexit.register(lambda: print(open('/proc/self/status').read())); main()"
        )
        command = [sys.executable, "-c", code, "normalize", name, "-o", os.devnull]
        status = subprocess.run(command, capture_output=True, check=True, text=True).stdout
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1])

    assert peak_kilobytes(100) < peak_kilobytes(10) + 15_000


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.txt.gz", gzip.compress(b"thx\n" * 50_000)[:-30]), ("a.json", b'[{"text": "thx"},\n{"text": "pl')],
    ids=["gzip", "json"],
)
def test_an_input_that_is_cut_short_leaves_an_earlier_output_and_puts_its_own_beside_it(run, name, content):
    save("out.txt", "earlier\n")
    for beside in "out.partial.txt", "out.partial2.txt":
        status, _, errors = run(save(name, content), "--to", "text", "-o", "out.txt")
        assert (status, Path("out.txt").read_text()) == (1, "earlier\n")
        assert beside in errors
        assert Path(beside).read_text().startswith("thanks\n")


def test_a_short_job_imports_nothing_heavy(run):
    imported = run(stdin="thx 😀".encode(), env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})[2]
    assert "worker.pipeline" in imported
    assert not re.search(r"\| +(faust|confluent_kafka|chardet|tqdm|multiprocessing|structlog)\n", imported)


def test_a_row_past_the_limit_for_a_record_is_refused_among_any_neighbours(run):
    Path("posts.csv").write_text("text,notes\n" + "thx,a\n" * 30 + "pls," + "\x01" * 3_000_000 + "\n")
    status, output, errors = run("posts.csv")
    assert (status, output.count("\n")) == (1, 30)
    assert "posts.csv:32: the record has 18,000," in errors


def test_a_page_too_heavy_for_a_child_is_done_by_the_parent_in_its_place(run):
    page = json.dumps({"data": [{"text": "u"}] * 1000, "shared": "x" * 9000})
    status, out, _ = run(large_file(), save("page.jsonl", page), "large.jsonl", "--jobs", "2")
    names = [json.loads(line)["source"]["topic"] for line in out.splitlines()]
    assert (status, names) == (0, ["large.jsonl"] * 6000 + ["page.jsonl"] * 1000 + ["large.jsonl"] * 6000)
