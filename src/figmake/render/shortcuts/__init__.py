"""Quicker ways to the same drawing, one kind to a file. Importing a file installs its shortcuts."""

from figmake.render.shortcuts import (  # noqa: F401
    artists,
    axis,
    axis_3d,
    glyphs,
    images,
    legends,
    paths,
    text,
    ticks,
    titles,
)
