"""Whether a step's record still verifies, and if not, why."""

from collections.abc import Iterator

from figmake.project.config import Settings
from figmake.project.layout import Project, Step
from figmake.project.records import Record, read_record
from figmake.run.task import result_fingerprint, start_of
from figmake.trace.fingerprints import ABSENT, Fingerprints, digest_of

# The settings that can change what a script produces. Alt text, budgets and the like cannot.
_SHAPING = (
    *("needs", "inputs", "outputs", "args", "threads"),
    *("formats", "retina", "poster_frame", "max_frames"),
)
_DEFAULTS = Settings()


def settings_fingerprints(project: Project, step: Step) -> dict[str, str]:
    settings = step.settings
    chosen: dict[str, object] = {
        key: getattr(settings, key)
        for key in _SHAPING
        if getattr(settings, key) != getattr(_DEFAULTS, key)
    }
    chosen |= {f"params.{key}": value for key, value in settings.params.items()}
    if len(settings.params) > 1:  # a script may loop over them
        chosen["params"] = list(settings.params)
    chosen |= {f"themes.{theme}": project.config.themes[theme] for theme in settings.themes}
    return {key: digest_of(value) for key, value in chosen.items()}


class Freshness:
    """The project as it is at one moment."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._fingerprints = Fingerprints(project.root)
        self._records: dict[str, Record | None] = {}
        self._assets = str(project.assets)

    def record(self, name: str) -> Record | None:
        if name not in self._records:
            self._records[name] = read_record(self._project, name)
        return self._records[name]

    def lacks_results(self, name: str) -> bool:
        """Whether something that the step left for others, and that is not committed, is gone."""
        record = self.record(name) or Record()
        if not all((self._project.root / path).exists() for path in record.written):
            return True
        arrays = record.arrays
        return bool(
            arrays and self._fingerprints[f"file:{self._project.arrays_path(arrays)}"] != arrays
        )

    def reasons(self, step: Step) -> list[str]:
        """Why the step must run. Empty if it is fresh."""
        record = self.record(step.name)
        if record is None:
            return ["never built"]
        reasons = [*self._changed_settings(step, record), *self._changed_files(step, record)]
        if f"file:{step.script}" not in record.inputs:
            reasons.append(f"{step.script} is new")
        if record.untracked:
            reasons.append(record.untracked)
        if not reasons and self._project.failure_mark(step.name).exists():
            reasons.append("its last run failed")
        return reasons

    def _changed_settings(self, step: Step, record: Record) -> Iterator[str]:
        now = settings_fingerprints(self._project, step)
        for key in record.settings | now:
            if record.settings.get(key) != now.get(key):
                yield f"`{key}` changed in config.yaml"

    def _changed_files(self, step: Step, record: Record) -> Iterator[str]:
        for key, before in record.inputs.items():
            if (now := self._fingerprint(step, key)) != before:
                yield _describe(key, before, now)
        for name, asset in record.assets.items():
            if (now := self._fingerprints[f"file:{self._assets}/{name}"]) != asset.sha256:
                yield f"assets/{name} {'is missing' if now == ABSENT else 'was altered'}"

    def _fingerprint(self, step: Step, key: str) -> str:
        match key.split(":", 1):
            case ["random", _]:
                return digest_of(vars(start_of(self._project, step)))
            case ["colors", theme]:
                return digest_of(self._project.config.themes[theme])
            case ["result", name]:
                return result_fingerprint(record) if (record := self.record(name)) else ABSENT
        return self._fingerprints[key]


def _describe(key: str, before: str, now: str) -> str:
    kind, _, subject = key.partition(":")
    special = {
        "library": f"{subject} was {before} and is now {now}",
        "random": "the seed changed",
        "colors": f"`themes.{subject}` changed in config.yaml",
        "result": f"the results of {subject} changed",
        "env": f"the variable {subject} changed",
        "pythonpath": "PYTHONPATH changed",
        "folder": f"the listing of {subject} changed",
        "glob": f"the matches of {subject} changed",
    }
    change = "appeared" if before == ABSENT else "is gone" if now == ABSENT else "changed"
    return special.get(kind, f"{subject} {change}")
