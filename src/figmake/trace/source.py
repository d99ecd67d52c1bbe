"""A digest of Python source that comments, blank lines and line endings do not change."""

import hashlib
import io
import re
import tokenize
from importlib.util import decode_source
from pathlib import Path

from figmake.project.files import digest_of
from figmake.project.notebooks import read_cells


def code_digest(source: bytes) -> str:
    """A digest of the source's text, as tokens and syntax trees differ between Python versions."""
    try:
        text = decode_source(source)
        code_ends: dict[int, int] = {}  # by line; one that ends inside a string has no entry
        for token in tokenize.generate_tokens(io.StringIO(text).readline):
            if token.type == tokenize.ERRORTOKEN:
                raise tokenize.TokenError
            if token.type in (tokenize.COMMENT, tokenize.NL, tokenize.NEWLINE):
                code_ends.setdefault(*token.start)
    except (SyntaxError, ValueError, tokenize.TokenError):
        return hashlib.sha256(source).hexdigest()
    lines = []
    for number, line in enumerate(text.rstrip().split("\n"), 1):
        if number not in code_ends:
            lines.append(line)
        elif (code := line[: code_ends[number]].rstrip()) or (lines and lines[-1].endswith("\\")):
            lines.append(code)
    return hashlib.sha256("\n".join(lines).encode(errors="surrogatepass")).hexdigest()


def cells_digest(notebook: Path) -> str:
    """A digest of the cells' code and labels. A cell with a magic keeps what follows a #."""
    cells = []
    for cell in read_cells(notebook, notebook.read_bytes()):
        has_magic = re.search(r"(?m)(^|=)\s*[%!]", cell.source)
        code = cell.source.strip() if has_magic else code_digest(cell.source.encode())
        if code != code_digest(b""):
            cells.append([code, cell.label, cell.may_fail])
    return digest_of(cells)
