"""Pixels and delays in, files out. Nothing here knows about matplotlib."""

from figmake.encode.animation import AnimationEncoder
from figmake.encode.formats import ANIMATION_FORMATS
from figmake.encode.limits import MAX_FRAMES, MAX_SIDE, check_limits
from figmake.encode.pixels import Box, Pixels
from figmake.encode.reading import read_frames
from figmake.encode.stills import write_still
from figmake.project.facts import FileFacts, read_facts

__all__ = [
    "ANIMATION_FORMATS",
    "MAX_FRAMES",
    "MAX_SIDE",
    "AnimationEncoder",
    "Box",
    "FileFacts",
    "Pixels",
    "check_limits",
    "read_facts",
    "read_frames",
    "write_still",
]
