"""A release's files, as a folder or a zip. They are made afresh each time, so an erased comment is in none."""

import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import orjson
from django.conf import settings

from annotation.guidelines import as_markdown
from annotation.withdrawn import without_withdrawn
from corpus.audit_log import record
from corpus.errors import Refused
from corpus.models import Event
from corpus.readers.release import FORMAT, MANIFEST
from corpus.sql import snapshot
from releases.export import metadata
from releases.export.card import dataset_card
from releases.export.data import Data
from releases.export.spool import Spool
from releases.files import check_variant
from releases.models import Release
from releases.prose import prose_edits


class Export(Spool):
    def __init__(self, release: Release, ids_only: bool = False) -> None:
        super().__init__()
        check_variant(release, ids_only)
        try:
            with snapshot():
                # Erasure may have reached its taxonomy or statement since the caller read it.
                release.refresh_from_db()
                self.unquote = without_withdrawn(release.project)
                for name, edit in prose_edits(self.unquote).items():
                    setattr(release, name, edit(getattr(release, name)))
                data = Data(release, self, ids_only, self.unquote)
                data.write()
                self._describe(data)
        except BaseException:
            self.close()
            raise
        self.rows = data.rows.total()

    def _describe(self, data: Data) -> None:
        release, project = data.release, data.release.project
        manifest = {
            "format": FORMAT, "mandram": settings.VERSION, "project": project.name, "version": release.version,
            "variant": "ids-only" if data.ids_only else "text", "simulated": project.simulated,
            "folds": release.folds, "seed": release.seed, **release.summary, "rows": data.rows.total(),
        }  # fmt: skip
        if data.ids_only:
            # Guidelines and examples may quote comments, and the lists have the other variant's ids.
            kept = ("key", "name", "parent", "multiple")
            labels = [
                {name: each[name] for name in kept if name in each} for each in data.taxonomy.definition["labels"]
            ]
            manifest["taxonomy"] = {"labels": labels, "levels": data.taxonomy.definition.get("levels", [])}
            manifest["amended"] = Counter(each["change"] for each in data.amendments)
        else:
            moves = [{"id": str(pk), "of": of, "from": old, "to": new} for pk, of, old, new in release.moves]
            manifest |= {"taxonomy": data.taxonomy.definition, "amendments": data.amendments, "moves": moves}
            self.write("taxonomy.toml", data.taxonomy.as_file().encode())
            guideline = project.guidelines.filter(created__lte=release.created).order_by("version").last()
            if guideline and (guideline.text or set(release.summary["drawn"]) != {"imported"}):
                self.write("guidelines.md", self.unquote(as_markdown(guideline)).encode())
        for name, content in release.attachments.values_list("name", "content"):
            self.write(name, bytes(content))
        self.write("CITATION.cff", metadata.citation_file(release))
        self.write("croissant.json", metadata.croissant(data))
        self.write("README.md", dataset_card(data, sorted(self.files)))
        options = orjson.OPT_INDENT_2 | orjson.OPT_SORT_KEYS
        self.write(MANIFEST, orjson.dumps(manifest | {"sha256": self.checksums()}, option=options))


class _Pipe(list[bytes]):
    """Takes a zip file's bytes as they are written."""

    def write(self, data: bytes) -> int:
        self.append(data)
        return len(data)

    def flush(self) -> None:
        pass

    def drain(self) -> bytes:
        data, self[:] = b"".join(self), []
        return data


def stream_zip(export: Export) -> Iterator[bytes]:
    pipe = _Pipe()
    with closing(export), zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:  # type: ignore[call-overload]
        for name in sorted(export.files):
            with archive.open(name, "w", force_zip64=True) as member:
                for piece in export.read(name):
                    member.write(piece)
                    yield pipe.drain()
    yield pipe.drain()


def _is_zip(out: Path) -> bool:
    return out.suffix.lower() == ".zip" and not out.is_dir()


def _earlier_files(out: Path) -> list[str]:
    """Those of the release that is already there. Anything else in the way is refused."""
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return []
    with suppress(OSError, ValueError, KeyError, TypeError, zipfile.BadZipFile):
        place: Any = zipfile.Path(out) if _is_zip(out) else out
        manifest = orjson.loads((place / MANIFEST).read_bytes())
        if manifest["mandram"]:
            return list(manifest["sha256"])
    if out.is_dir():
        raise Refused(f"{out} has other files in it. Name an empty folder, or one that holds a release.")
    raise Refused(f"{out} is some other file. Name a folder, or a new file that ends in .zip.")


def check_destination(out: Path) -> None:
    _earlier_files(out)
    if out.parent.exists() and not out.parent.is_dir():
        raise Refused(f"{out.parent} is a file, not a folder.")
    out.parent.mkdir(parents=True, exist_ok=True)


def write_release(release: Release, out: Path, ids_only: bool = False) -> int:
    """To a folder, or to a zip if the name ends so. Returns the number of labelled comments written."""
    check_destination(out)
    with closing(Export(release, ids_only)) as export:
        detail = f"Release {release.version}{', ids only' * ids_only}, to {out.resolve()}"
        record(release.project_id, Event.Action.EXPORT, detail)
        if _is_zip(out):
            with out.open("wb") as file:
                file.writelines(stream_zip(export))
            return export.rows
        # A file left from another version or variant could hold an erased comment.
        for name in _earlier_files(out):
            if (stale := (out / name).resolve()).is_relative_to(out.resolve()) and stale.is_file():
                stale.unlink()
        # The manifest goes first, so that an interrupted export can be written over.
        for name in sorted(export.files, key=lambda name: name != MANIFEST):
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            with (out / name).open("wb") as file:
                file.writelines(export.read(name))
    return export.rows
