"""The exceptions that users never see with a traceback."""

from collections.abc import Iterable


class FigmakeError(Exception):
    """Something that the user can put right. The message names the cause and the fix."""


class LoopStopped(KeyboardInterrupt):
    """Ends a loop that its author ends with Ctrl-C, so that their own clean-up runs."""


OUT_OF_MEMORY = (
    "Memory ran out. Draw smaller or at a lower dpi, or run fewer steps at once with -j."
)


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence, with its leading space, that offers the closest choice; empty if none is."""
    from difflib import get_close_matches

    closest = get_close_matches(word, list(choices), n=1)
    return f" Did you mean '{closest[0]}'?" if closest else ""
