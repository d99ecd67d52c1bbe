"""Work out what every article and export should hold, and write what differs."""

import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from figmake.errors import FigmakeError
from figmake.project.files import relative, replacing, write_atomically, write_durably
from figmake.project.layout import Project, original_root
from figmake.project.manifest import Manifest
from figmake.publish.articles import Page, find_pages
from figmake.publish.catalogue import Catalogue
from figmake.publish.filling import MAX_FAULTS, fill
from figmake.publish.merging import without_generated_conflicts
from figmake.publish.mirrors import mirror_changes
from figmake.publish.picture import Picture
from figmake.publish.sites import MIRROR
from figmake.publish.targets import exporter
from figmake.publish.targets.exporting import SIGNATURE

MAX_ARTICLE_MB = 50
_ATTEMPTS = 5


def _print_warning(warning: str) -> None:
    print(f"Warning: {warning}", file=sys.stderr)


def embed(
    project: Project, manifest: Manifest, warn: Callable[[str], object] = _print_warning
) -> list[Path]:
    """Fill the articles and write the exports; return the files, or folders of copies, changed.

    A marker with a fault stays as it was, the others are filled, and the error lists all faults.
    """
    changed: list[Path] = []
    for _ in range(_ATTEMPTS):
        plan = EmbeddingPlan(project, manifest)
        edited = plan.carry_out(changed)
        if not edited:
            break
    plan.faults += [f"{name} keeps changing, so it was left alone. Build again." for name in edited]
    for warning in plan.warnings:
        warn(warning)
    plan.raise_faults()
    return list(
        dict.fromkeys(path.parent if path.parent.name == MIRROR else path for path in changed)
    )


class EmbeddingPlan:
    """What `embed` would do. Making one writes nothing."""

    def __init__(self, project: Project, manifest: Manifest) -> None:
        self._project = project
        self._catalogue = Catalogue(project, manifest)
        self._writes: dict[Path, bytes] = {}
        self._resealed: set[Path] = set()  # those of them that say the same as before
        self.embedded: dict[str, Picture] = {}
        self.faults: list[str] = []
        self.warnings: list[str] = []
        self._read: dict[Path, bytes] = {}
        self._removals: list[Path] = []
        self._replaced: list[str] = []

        pages = find_pages(project, self.faults)
        for page in pages:
            with self._noting_faults():
                self._plan_article(page)
        self._plan_mirrors(pages)
        for kind, name in project.config.exports.items():
            with self._noting_faults():
                self._plan_export(kind, name)
        self._check_descriptions()
        del self.warnings[MAX_FAULTS:]

    def pending(self) -> dict[Path, bytes]:
        """The files that are out of date, with their new content."""
        self.raise_faults()
        return {path: new for path, new in self._writes.items() if path not in self._resealed}

    def raise_faults(self) -> None:
        if self.faults:
            raise FigmakeError("\n".join(self.faults))

    def carry_out(self, changed: list[Path]) -> list[str]:
        """Add what is written to `changed`. Return the articles saved by their author meanwhile."""
        edited = []
        if self._replaced:
            with open(self._project.cache_folder(".") / "replaced.txt", "ab") as log:
                moment = time.strftime("%Y-%m-%d %H:%M:%S")
                log.writelines(f"== {moment} {one}\n".encode() for one in self._replaced)
        for path, content in self._writes.items():
            with self._noting_faults(path):
                if path not in self._read:
                    write_atomically(path, content)
                elif not _replace_unless_edited(path, self._read[path], content):
                    edited.append(self._name(path))
                    continue
                changed.append(path)
        for path in self._removals:
            path.unlink(missing_ok=True)
        return edited

    def _plan_article(self, page: Page) -> None:
        if page.path.stat().st_size > MAX_ARTICLE_MB << 20:
            raise FigmakeError(f"{page.name} is larger than the limit of {MAX_ARTICLE_MB} MB.")
        content = self._read[page.path] = page.path.read_bytes()
        merged = without_generated_conflicts(page.path, content)
        filled = fill(page, merged, self._catalogue)
        if merged == content and not filled.is_news:
            self._resealed.add(page.path)
        self.faults += filled.faults
        self.warnings += filled.warnings
        self._replaced += filled.replaced
        self.embedded |= {picture.name: picture for picture in filled.pictures}
        if filled.content != content:
            self._writes[page.path] = filled.content

    def _plan_mirrors(self, pages: list[Page]) -> None:
        complete = not self.faults  # or else a page may link to more than is known
        used: dict[Path, dict[str, str]] = defaultdict(dict)
        for page in pages:
            if page.links.mirror:
                used[page.links.mirror] |= page.links.copies
        for mirror, files in used.items():
            with self._noting_faults():
                writes, removals = mirror_changes(mirror, files, self._project.assets, complete)
                self._writes |= writes
                self._removals += removals

    def _plan_export(self, kind: str, name: str) -> None:
        path = self._project.root / name
        present = path.read_bytes() if path.exists() else b""
        if present.strip() and SIGNATURE.encode() not in present.partition(b"\n")[0]:
            raise FigmakeError(
                f"{self._project.config.file}: exports.{kind}: {name} was not written by figmake, "
                "so it was left alone. Export to another file, or move this one away."
            )
        assets = relative(self._project.root / self._project.config.assets, path.parent)
        export = exporter(kind)(self._catalogue, assets, original_root(self._project.root))
        self.embedded |= {picture.name: picture for picture in export.pictures}
        # Git may check the file out with CRLF.
        if present.decode("utf-8-sig", "replace").replace("\r\n", "\n") != export.text:
            self._writes[path] = export.text.encode()

    def _check_descriptions(self) -> None:
        """Report misspelt values in the captions and alt text of pictures that no article shows."""
        for name in sorted(self._catalogue.pictures.keys() - self.embedded.keys()):
            if len(self.faults) < MAX_FAULTS:
                with self._noting_faults():
                    self._catalogue.picture(name)

    @contextmanager
    def _noting_faults(self, writing: Path | None = None) -> Iterator[None]:
        try:
            yield
        except FigmakeError as error:
            if not any(str(error) in fault for fault in self.faults):
                self.faults.append(str(error))
        except OSError as error:
            action, path = ("write", writing) if writing else ("read", Path(error.filename))
            self.faults.append(f"cannot {action} {self._name(path)}: {error.strerror}.")

    def _name(self, path: Path) -> str:
        return relative(path, self._project.root)


def _replace_unless_edited(path: Path, old: bytes, new: bytes) -> bool:
    """Write `new` if the file still holds `old`, checked after the slow write to the disk."""
    with replacing(path.resolve()) as draft:
        write_durably(draft, new)
        if edited := path.read_bytes() != old:
            draft.unlink()
    return not edited
