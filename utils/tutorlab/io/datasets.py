"""Public data sets: never committed, downloaded from a pinned commit and checked against git's hash."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

import yaml

from tutorlab.errors import UserError, suggest
from tutorlab.io import oatutor
from tutorlab.io.files import digest_files, write_jsonl
from tutorlab.io.paths import DATA, cache_dir

PREFIX = "public:"
WILDCHAT = "wildchat"


@dataclass(frozen=True)
class Dataset:
    credit: str
    licence: str
    url: str
    folder: str
    files: dict[str, str]
    """Each file's git blob hash."""
    book: str | None = None
    """For OATutor: `url` is then an archive's, and the hash is that of this book's files."""


class DownloadError(UserError):
    """A public file is not on this machine, and cannot be fetched."""


def catalogue() -> dict[str, Dataset]:
    entries = yaml.safe_load((DATA / "public.yaml").read_bytes())
    return {name: Dataset(**entry) for name, entry in entries.items()}


def _dataset(name: str) -> Dataset:
    known = catalogue()
    if name not in known:
        raise UserError(f"There is no public data set {name!r}. {suggest(name, known)}")
    return known[name]


def _download_folder(dataset: Dataset) -> Path:
    return cache_dir() / "data" / dataset.folder


def _find(dataset: Dataset, file: str) -> Path | None:
    given = os.environ.get("TUTORLAB_DATA_DIR")
    folders = [*([Path(given) / dataset.folder] if given else []), _download_folder(dataset)]
    return next((folder / file for folder in folders if (folder / file).is_file()), None)


def present(name: str) -> list[Path]:
    """The data set's files if all are on this machine, else none. It downloads nothing."""
    dataset = _dataset(name)
    found = [path for file in dataset.files if (path := _find(dataset, file))]
    return found if len(found) == len(dataset.files) else []


def blob_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.sha1(b"blob %d\0" % path.stat().st_size)).hexdigest()


def fetch(name: str, only: str | None = None) -> list[Path]:
    """The data set's files, or one of them, downloaded if they are not on this machine."""
    dataset = _dataset(name)
    if only and only not in dataset.files:
        raise UserError(f"The data set {name!r} has no file {only!r}. {suggest(only, dataset.files)}")
    return [_find(dataset, file) or _download(dataset, file) for file in ([only] if only else dataset.files)]


def _download(dataset: Dataset, file: str) -> Path:
    import pooch

    def checked_download(url: str, scratch: str, _: object) -> None:
        pooch.HTTPDownloader(timeout=60)(url, scratch, None)
        found = oatutor.book_hash(Path(scratch), dataset.book) if dataset.book else blob_hash(Path(scratch))
        if found != dataset.files[file]:
            raise UserError(f"{url} has the hash {found}, not {dataset.files[file]}. It was not kept.")

    url, folder = dataset.url if dataset.book else f"{dataset.url}/{file}", _download_folder(dataset)
    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(pooch.retrieve(url, None, fname=file, path=folder, downloader=checked_download))
    except OSError as error:
        raise DownloadError(
            f"Cannot download {url} ({type(error).__name__}). If you have the file, put it in "
            f"{dataset.folder}/ under the folder that TUTORLAB_DATA_DIR names."
        ) from None


def locate(reference: str | Path) -> list[Path]:
    """The files behind a path, `public:NAME` or `public:NAME/FILE`."""
    if not str(reference).startswith(PREFIX):
        return [Path(reference)]
    name, _, file = str(reference).removeprefix(PREFIX).partition("/")
    files, book = fetch(name, file or None), _dataset(name).book
    return [_imported(files[0], book)] if book and not file else files


def _imported(archive: Path, book: str) -> Path:
    """Return the book as a problem file, which is written again when the archive or the importer changes."""
    version = digest_files([archive, Path(oatutor.__file__)])[:12]
    if not (path := cache_dir() / "data" / "imported" / version / f"{book}.jsonl").exists():
        write_jsonl(path, oatutor.read_book(archive, book).rows)
    return path
