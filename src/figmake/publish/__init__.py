"""Put figures, values and tables into articles, and export them for LaTeX, Typst and Quarto."""

from figmake.publish.articles import article_paths
from figmake.publish.catalogue import pictures
from figmake.publish.embedding import EmbeddingPlan, embed
from figmake.publish.merge_drivers import set_up_merging
from figmake.publish.picture import Picture
from figmake.publish.targets import figure_markup

__all__ = [
    "EmbeddingPlan",
    "Picture",
    "article_paths",
    "embed",
    "figure_markup",
    "pictures",
    "set_up_merging",
]
