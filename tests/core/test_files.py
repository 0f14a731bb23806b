import os
from contextlib import nullcontext
from pathlib import Path

import pytest

from evalreport.core.errors import InputError, OutputError
from evalreport.core.files import PARTIAL, check_replaceable, remove_abandoned, write_atomically, write_together

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX links and modes")


def test_nothing_is_replaced_unless_everything_can_be_written(tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    (tmp_path / "b").mkdir()
    with pytest.raises(OutputError, match="b: cannot write"):
        write_together({tmp_path / "a": b"new", tmp_path / "b": b"new"})
    assert (tmp_path / "a").read_bytes() == b"old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b"]


@posix
def test_a_replaced_file_keeps_its_links_and_permissions(tmp_path):
    (tmp_path / "page").write_bytes(b"old")
    (tmp_path / "page").chmod(0o640)
    (tmp_path / "link").symlink_to("page")
    write_atomically(tmp_path / "link", b"new")
    assert (tmp_path / "page").read_bytes() == b"new"
    assert (tmp_path / "page").stat().st_mode & 0o777 == 0o640


@posix
def test_only_a_vacant_empty_or_marked_file_is_replaceable(tmp_path):
    for name, content in {"empty": b"", "ours": b"<MARK>", "theirs": b"text", "quoting": b" " * 5000 + b"MARK"}.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "folder").mkdir()
    (tmp_path / "dangling").symlink_to("nowhere")
    os.mkfifo(tmp_path / "pipe")
    for name in ("vacant", "empty", "ours"):
        check_replaceable(tmp_path / name, b"MARK", "")
    for name in ("theirs", "quoting", "folder", "dangling", "pipe"):
        with pytest.raises(InputError, match="did not write"):
            check_replaceable(tmp_path / name, b"MARK", "")


def test_only_old_partial_files_are_removed(tmp_path):
    for name in (f".old{PARTIAL}", f".new{PARTIAL}", ".other"):
        (tmp_path / name).touch()
    for name in (f".old{PARTIAL}", ".other"):
        os.utime(tmp_path / name, (0, 0))
    remove_abandoned(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == [f".new{PARTIAL}", ".other"]


@pytest.mark.parametrize(("refusals", "content"), [(3, b"new"), (99, b"old")])
def test_a_file_that_another_process_holds_open_is_waited_for(tmp_path, monkeypatch, refusals, content):
    replace, tries = Path.replace, iter(range(99))

    def as_on_windows(source, target):
        if next(tries) < refusals:
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    (tmp_path / "a").write_bytes(b"old")
    monkeypatch.setattr(Path, "replace", as_on_windows)
    monkeypatch.setattr("time.sleep", lambda _: None)
    with pytest.raises(OutputError, match="Access is denied") if content == b"old" else nullcontext():
        write_atomically(tmp_path / "a", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [content]
