"""Drawing leans on matplotlib's internals, so it is done only with versions that were tested."""

import os

from figmake.errors import FigmakeError

_OLDEST, _NEWEST = (3, 9), (3, 11)


def require_supported_matplotlib() -> None:
    import matplotlib

    version = tuple(map(int, matplotlib.__version__.split(".")[:2]))
    if not _OLDEST <= version <= _NEWEST and "FIGMAKE_ANY_MATPLOTLIB" not in os.environ:
        oldest, newest = ("{}.{}".format(*one) for one in (_OLDEST, _NEWEST))
        raise FigmakeError(
            f"figmake draws with matplotlib {oldest} to {newest}, and this is "
            f"{matplotlib.__version__}. Install one of those: pip install 'matplotlib=={newest}.*'"
        )
