"""A digest of Python source that comments, blank lines and line endings do not change."""

import hashlib
import io
import tokenize
from importlib.util import decode_source


def code_digest(source: bytes) -> str:
    """From the text, since tokens and syntax trees differ between versions of Python."""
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
