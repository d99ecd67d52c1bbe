"""Trace the environment variables that a script reads, or may have read."""

import os
import re
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from figmake.trace.trace import Trace
from figmake.trace.wrapping import listen
from figmake.user_code import origin_of_call

if TYPE_CHECKING:
    from figmake.trace.ledger import Ledger

# Through these, it is the caller who chooses the variables. Python's other modules read many on
# their own account.
_GO_BETWEENS = {
    "os",
    "collections",
    "collections.abc",
    "_collections_abc",
    "copy",
    "string",
    "configparser",
}
_AFFIX = re.compile(r"(?<!\w)(?:[^\W_]\w*_|_\w*[^\W_])(?!\w)")
_CAPITALS = re.compile(r"[A-Z][A-Z0-9_]+")
_LIKE_A_NAME = re.compile(r"[A-Z][A-Z0-9]*(_[A-Z0-9]+)+")
_REFERENCE = re.compile(r"\$\{?(\w+)|%\((\w+)\)")


def watch(trace: Trace) -> None:
    swept = False

    def sweeps(_: object) -> None:
        nonlocal swept
        if trace.listening and (reader := _reader()):
            swept = swept or reader == "user"
            trace.log("swept", reader)

    def reads(_: object, name: object) -> None:
        if trace.listening and isinstance(name, str) and (reader := _reader()):
            # A sweep reads every variable, and a library many. The code names those that matter.
            if reader == "user" and not swept:
                trace.log("input", f"env:{name}")
            else:
                trace.log("variable", name)

    listen(trace.patches, type(os.environ), "__iter__", sweeps)
    listen(trace.patches, type(os.environ), "__getitem__", reads)


def _reader() -> str | None:
    origin = origin_of_call()
    modules = {name for name in origin.modules if not name.startswith("figmake.")}
    is_chosen = modules <= _GO_BETWEENS or origin.passed("expandvars")
    if not is_chosen or origin.importing or origin.library in ("figmake", "matplotlib"):
        return None
    return "library" if origin.library else "user"


def guessed_variables(ledger: "Ledger", words_in_files: Collection[str]) -> Iterator[str]:
    """The inputs for variables that were read in bulk, by a library or by compiled code.

    A record holds these keys as they are, so only committed code may add a word to them.
    """
    clues, events, environment = ledger.clues, ledger.events, ledger.now.environment
    spelt = {text for texts in clues.by_source.values() for text in texts}
    mentions = (found for text in {*spelt, *words_in_files} for found in _REFERENCE.findall(text))
    names = {*spelt, *(name for found in mentions for name in found)} & environment.keys()
    names |= events["variable"] & {*clues.words, *words_in_files} & environment.keys()
    fragments = _fragments(ledger, spelt)
    unset = {
        text for text in spelt - names if _LIKE_A_NAME.fullmatch(text) or text in events["variable"]
    }
    if fragments or unset:
        private = ledger.now.git.uncommitted(clues.by_source.keys() - {""})
        private |= {subject for subject in clues.by_source if subject.startswith(".../")}
        public = {
            text for key, texts in clues.by_source.items() if key not in private for text in texts
        }
        known = _fragments(ledger, public)
        names |= {
            name for name in environment for part in fragments - known if part in name.upper()
        }
        names, fragments = names | (unset & public), known
    yield from (f"env:{name}" for name in names if name != "_")
    yield from [f"variables:{','.join(sorted(fragments))}"] if fragments else ()


def _fragments(ledger: "Ledger", texts: Collection[str]) -> set[str]:
    """What a search of the variables may have looked for in their names."""
    sweepers = ledger.events["swept"]
    patterns = [_AFFIX] * bool(sweepers) + [_CAPITALS] * ("user" in sweepers)
    fragments = {part for one in patterns for text in texts for part in one.findall(text)}
    if "user" in sweepers and ledger.clues.names & {"lower", "casefold"}:
        fragments.update(text for text in texts if text.isidentifier() and len(text) > 2)
    return set(map(str.upper, fragments))
