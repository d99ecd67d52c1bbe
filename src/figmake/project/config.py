"""What `config.yaml` can say, with every default."""

from dataclasses import dataclass, field
from typing import Any

STILL_FORMATS = ("png", "svg", "pdf", "webp")
ANIMATION_FORMATS = ("gif", "webp", "mp4", "frames")
FORMATS = tuple(dict.fromkeys([*STILL_FORMATS, *ANIMATION_FORMATS, "poster"]))
ARTICLE_TARGETS = ("github", "mkdocs", "quarto")
EXPORTS = ("latex", "typst", "quarto")
THEMES = {
    "light": {"background": "#ffffff", "ink": "#1f2328"},
    "dark": {"background": "#0d1117", "ink": "#e6edf3"},
}


@dataclass(frozen=True)
class Settings:
    """One step's entry, with `defaults` applied."""

    needs: tuple[str, ...] = ()
    params: dict[str, Any] = field(default_factory=dict)
    inputs: tuple[str, ...] | None = None  # an empty list declares that there are none
    outputs: tuple[str, ...] = ()  # files written where figmake cannot see
    args: tuple[str, ...] = ()
    seed: int | None = None
    tolerance: dict[str, float] = field(default_factory=dict)  # relative, by pattern of value name
    frozen: bool = False
    commit_arrays: bool = False

    timeout: float = 3600
    threads: int = 1
    priority: int = 0
    resources: dict[str, int | str] = field(default_factory=dict)

    formats: tuple[str, ...] = ()
    themes: tuple[str, ...] = ()
    retina: bool = False
    poster_frame: int = -1
    max_frames: int | None = None
    max_kb: float | None = None
    alt: str | dict[str, str] = ""  # a dict gives each of several pictures its own
    caption: str | dict[str, str] = ""

    def alt_of(self, picture: str) -> str:
        return self.alt if isinstance(self.alt, str) else self.alt.get(picture, "")

    def caption_of(self, picture: str) -> str:
        return self.caption if isinstance(self.caption, str) else self.caption.get(picture, "")


@dataclass(frozen=True)
class Article:
    path: str  # below the project's root; may be a glob pattern
    target: str | None = None  # None: tell from the file and its surroundings


@dataclass(frozen=True)
class Config:
    seed: int = 0
    cache: str | None = None  # a folder that is shared, beside the project's own
    cache_gb: float = 5
    articles: tuple[Article, ...] = ()
    exports: dict[str, str] = field(default_factory=dict)  # path by kind
    themes: dict[str, dict[str, str]] = field(default_factory=lambda: THEMES)
    sequences: tuple[tuple[str, ...], ...] = ()
    steps: dict[str, Settings] = field(default_factory=dict)
    states: dict[str, dict[str, Any]] = field(default_factory=dict)  # saved generator states
