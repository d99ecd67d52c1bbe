"""Put figures, values and tables into articles, and export them for LaTeX, Typst and Quarto."""

from figmake.publish.articles import article_paths
from figmake.publish.catalogue import pictures
from figmake.publish.embedding import article_warnings, embed, embedded_pictures, pending
from figmake.publish.merge_drivers import set_up_merging
from figmake.publish.picture import Picture
from figmake.publish.targets import figure_markup

__all__ = [
    "Picture",
    "article_paths",
    "article_warnings",
    "embed",
    "embedded_pictures",
    "figure_markup",
    "pending",
    "pictures",
    "set_up_merging",
]
