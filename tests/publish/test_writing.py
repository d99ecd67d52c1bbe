import errno
import os
import stat

import pytest

from figmake.errors import FigmakeError
from figmake.publish import EmbeddingPlan

OLD = "Is <!-- value ess.ratio .0f -->old<!-- / -->."
NEW = "Is <!-- value ess.ratio .0f -->168<!-- / -->."


def test_mode_and_symbolic_link_survive(publication):
    real = publication.write("drafts/real.md", OLD)
    real.chmod(0o640)
    (publication.root / "link.md").symlink_to(real)
    publication.config["articles"] = ["link.md", "drafts/*.md"]
    assert publication.embed() == [publication.root / "link.md"]
    assert (publication.root / "link.md").is_symlink()
    assert (real.read_text(), stat.S_IMODE(real.stat().st_mode)) == (NEW, 0o640)


def test_pending_writes_nothing_and_a_current_article_is_not_touched(publication):
    article = publication.write("a [draft].md", OLD)
    publication.config["articles"] = [article.name]
    plan = EmbeddingPlan(publication.project, publication.manifest)
    assert plan.pending() == {article: NEW.encode()}
    assert article.read_text() == OLD
    publication.embed()
    before = article.stat()
    assert publication.embed() == []
    assert (article.stat().st_ino, article.stat().st_mtime_ns) == (
        before.st_ino,
        before.st_mtime_ns,
    )


@pytest.mark.parametrize("saves", [1, 100])
def test_an_edit_saved_while_figmake_writes_is_kept(publication, monkeypatch, saves):
    article, saved = publication.root / "article.md", []

    def save_meanwhile(descriptor):
        if len(saved) < saves:
            saved.append(f"{OLD} Edit {len(saved)}.")
            article.write_text(saved[-1])

    monkeypatch.setattr(os, "fsync", save_meanwhile)
    if saves == 1:
        assert publication.fill(OLD) == f"{NEW} Edit 0."
    else:
        with pytest.raises(FigmakeError, match=r"article\.md keeps changing"):
            publication.fill(OLD)
        assert article.read_text() == saved[-1]


def test_a_full_disk_leaves_the_article_whole(publication, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(FigmakeError, match=r"cannot write article\.md: No space left"):
        publication.fill(OLD)
    assert publication.read("article.md") == OLD
    assert not list(publication.root.glob(".*.tmp"))


@pytest.mark.parametrize("kind", ["latex", "typst", "quarto"])
def test_an_export_replaces_only_its_own_file(publication, kind):
    publication.config["exports"] = {kind: "out/values"}
    file = publication.write("out/values", "author: me\n")
    with pytest.raises(FigmakeError, match=f"exports.{kind}: out/values was not written by"):
        publication.embed()
    assert file.read_text() == "author: me\n"
    file.unlink()
    assert publication.embed() == [file]
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert publication.embed() == []
    assert publication.values("ess", ratio=271.8).embed() == [file]
    assert "271.8" in publication.read("out/values")


def test_a_latex_file_under_articles_points_to_exports(publication):
    with pytest.raises(FigmakeError, match=r"add 'exports: {latex: assets/figures\.tex}'"):
        publication.fill("", "paper.tex")
