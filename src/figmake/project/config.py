"""What `config.yaml` can say, with every default."""

from dataclasses import dataclass, field
from typing import Any

STILL_FORMATS = ("png", "svg", "pdf", "webp")
ANIMATION_FORMATS = ("gif", "webp", "mp4", "frames")
FORMATS = tuple(dict.fromkeys([*STILL_FORMATS, *ANIMATION_FORMATS, "poster"]))
ARTICLE_TARGETS = (
    "github",
    "html",
    "mkdocs",
    "quarto",
    "myst",
    "rst",
    "hugo",
    "jekyll",
    "markdown",
)
MOST_PARTS = 1000
EXPORTS = ("latex", "typst", "quarto")
THEMES = {
    "light": {"background": "#ffffff", "ink": "#1f2328"},
    "dark": {"background": "#0d1117", "ink": "#e6edf3"},
}


@dataclass(frozen=True)
class Variant:
    """Another version of a scene's pictures, such as for a journal's column or a slide."""

    style: tuple[str, ...] = ()  # files below the root, or names that matplotlib knows
    width: float | None = None  # inches
    height: float | None = None
    dpi: float | None = None
    formats: tuple[str, ...] = ()
    retina: bool = False
    embedded_fonts: bool = False
    min_font_size: float | None = None
    min_dpi: float | None = None


@dataclass(frozen=True)
class Settings:
    """One step's entry, with `defaults` applied."""

    command: str | None = None  # for the shell, in place of a script
    notebook: bool = False  # run the script by its cells, although it has no jupytext header
    folder: str | None = None  # the working folder, below the root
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

    in_place: bool = False
    formats: tuple[str, ...] = ()
    themes: tuple[str, ...] = ()
    variants: tuple[str, ...] = ()
    retina: bool = False
    poster_frame: int = -1
    max_frames: int | None = None
    split: int = 1  # into so many parts, which says that a frame depends only on its argument
    max_kb: float | None = None
    embedded_fonts: bool = False
    min_font_size: float | None = None  # points
    min_dpi: float | None = None
    alt: str | dict[str, str] = ""  # a dict gives each of several pictures its own
    caption: str | dict[str, str] = ""
    markup: bool = False  # whether those two may hold mathematics and citations


@dataclass(frozen=True)
class Step:
    name: str
    script: str  # below the project's root; empty for a command
    settings: Settings
    is_scene: bool = True
    sweep: str | None = None  # the entry whose `foreach` made it
    labels: tuple[str, ...] = ()  # of its value for each key there

    @property
    def source(self) -> str:
        """What messages call its code."""
        return self.script or f"the command of {self.name}"


@dataclass(frozen=True)
class Article:
    path: str  # below the project's root; may be a glob pattern
    target: str | None = None  # None: tell from the file and its surroundings
    copy_to: str | None = None  # a folder, below the root, for copies of the files that it embeds
    url: str | None = None  # the address of that folder, or of `assets/`, once it is published


@dataclass(frozen=True)
class Config:
    file: str = "config.yaml"  # its own name
    seed: int = 0
    assets: str = "assets"  # below the root
    rules: str | None = None  # a Snakefile that knows nothing of figmake, and makes inputs
    cache: str | None = None  # a folder that is shared, beside the project's own
    cache_gb: float = 5
    articles: tuple[Article, ...] = ()
    exports: dict[str, str] = field(default_factory=dict)  # path by kind
    themes: dict[str, dict[str, str]] = field(default_factory=lambda: THEMES)
    sequences: tuple[tuple[str, ...], ...] = ()
    variants: dict[str, Variant] = field(default_factory=dict)
    states: dict[str, dict[str, Any]] = field(default_factory=dict)  # saved generator states
