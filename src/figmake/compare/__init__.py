"""Tell a real change from rounding noise, in values and pictures, for `check` and `diff`."""

# Other files, such as EPS, are compared by their bytes.
READABLE = (".gif", ".jpeg", ".jpg", ".mp4", ".pdf", ".png", ".svg", ".tif", ".tiff", ".webp")
