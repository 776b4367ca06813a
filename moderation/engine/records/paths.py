"""The files that paths stand for."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath

from lexicon.engine.files.errors import reading

STDIN = "-"

_MAILDIR_NAME = re.compile(r"\d{9,}\.\w+\.")
_HIDDEN_FOLDER = re.compile(r"(?:^|/)(?:\.[^./]|__MACOSX)")
_CLUTTER = re.compile(
    r"\..*|~\$.*|thumbs\.db|desktop\.ini|(readme|license|copying)(\.md|\.txt)?"
    r"|dovecot[-.].*|courier(imap|pop).*|maildirfolder|maildirsize|subscriptions|.*\.msf",
    re.IGNORECASE,
)


def total_bytes(paths: Sequence[str]) -> int | None:
    """What `read_records` will report to `on_bytes` in all; None if a path is a pipe."""
    files = [file for path in paths if path != STDIN for file in files_under(Path(path))]
    if STDIN in paths or not all(file.is_file() for file in files):
        return None
    return sum(file.stat().st_size for file in files)


def files_under(path: Path) -> list[Path]:
    """The file itself, or a folder's files by name."""
    with reading(str(path)):
        path.stat()
        return list(_walk(path, PurePath(), frozenset())) if path.is_dir() else [path]


def is_clutter(path: str) -> bool:
    """What systems and mail servers leave in a folder or an archive beside the data."""
    folder, _, name = path.rpartition("/")
    # Maildir keeps its subfolders under hidden names, and unfinished deliveries in tmp.
    return bool(
        _CLUTTER.fullmatch(name)
        or (_HIDDEN_FOLDER.search(folder) and not is_in_maildir(path))
        or (folder.rpartition("/")[2] == "tmp" and _MAILDIR_NAME.match(name))
    )


def is_in_maildir(path: str) -> bool:
    folder, _, name = path.rpartition("/")
    parent = folder.rpartition("/")[2]
    return parent == "cur" or (parent == "new" and bool(_MAILDIR_NAME.match(name)))


def _walk(folder: Path, inside: PurePath, ancestors: frozenset[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) in ancestors:  # a link back up the tree
        return
    is_maildir = (folder / "cur").is_dir()
    if inside.name.startswith(".") and not is_maildir:
        return
    with reading(str(folder)):
        children = sorted(folder.iterdir())
    for child in children:
        if child.is_dir():
            if not (is_maildir and child.name == "tmp"):
                yield from _walk(child, inside / child.name, ancestors | {real})
        elif child.is_file() and not is_clutter((inside / child.name).as_posix()):
            yield child
