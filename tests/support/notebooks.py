"""Notebooks for tests, and what a real Jupyter kernel shows for them."""

import base64
import io
import json

import numpy as np
from PIL import Image

IMPORTS = "import matplotlib.pyplot as plt\nplt.rcParams['figure.figsize'] = 2, 1.5"


def notebook(*cells):
    """A cell is its code, or a dict of its fields."""
    empty = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    fields = [empty | (cell if isinstance(cell, dict) else {"source": cell}) for cell in cells]
    return json.dumps(
        {"cells": fields, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    ).encode()


def tagged(source, *tags):
    return {"source": source, "metadata": {"tags": list(tags)}}


def shown_by_jupyter(path, kind="image/png"):
    import nbformat
    from nbclient import NotebookClient

    document = nbformat.read(path, as_version=4)
    NotebookClient(document, resources={"metadata": {"path": path.parent}}).execute()
    outputs = [one.get("data", {}) for cell in document.cells for one in cell.get("outputs", ())]
    return [base64.b64decode(data[kind]) for data in outputs if kind in data]


def pixels(content):
    return np.asarray(Image.open(io.BytesIO(content)).convert("RGBA"))
