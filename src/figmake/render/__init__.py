"""A matplotlib figure in, exact frames and stills out."""

from figmake.render.frames import Frame, FrameRenderer
from figmake.render.stills import cut_off_text, save_still, vanishing_ink
from figmake.render.themes import theme_rc

__all__ = ["Frame", "FrameRenderer", "cut_off_text", "save_still", "theme_rc", "vanishing_ink"]
