"""Turns frames into layers of changed pixels in at most 255 colours, for GIF and WebP.

`compositor` decides what a layer draws; `palette`, `quantize` and `dither` in which colours; and
`gaps` what else is cheaper drawn than skipped.
"""
