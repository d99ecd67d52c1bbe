"""Projects whose scripts say when they run, so that tests need not take figmake's word for it."""

import json
import time

from support.projects import FIGMAKE, NO_WAITING, SNAKEMAKE, Sandbox, plot

LOG = 'import os\nprint(os.path.basename(__file__)[:-3], file=open("ran.log", "a"), flush=True)\n'
FRONT_ENDS = ["figmake", "snakemake"]


def scene(value="1", before="", then="plt.show()"):
    return LOG + plot(value, before, then)


def experiment(value="1", before=""):
    return f"{LOG}import figmake\n{before}\nfigmake.record(value={value})\n"


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Watched(Sandbox):
    front_end = "figmake"

    def _command(self, arguments):
        if self.front_end == "figmake":
            return [*FIGMAKE, "build", *arguments]
        return [*SNAKEMAKE, "--cores=2", *NO_WAITING, *arguments]

    def build(self, *arguments, status=0):
        """The names of the scripts that ran. What the build printed is in `output`."""
        log = self.write("ran.log", "")
        self.output = self.run(*self._command(arguments), status=status)
        return set(log.read_text().splitlines())

    def start_build(self, *arguments, **options):
        return self.start(*self._command(arguments), start_new_session=True, **options)

    def wait_for(self, path):
        eventually((self.root / path).exists)

    def replace(self, path, old, new):
        text = self.read(path).decode()
        assert old in text
        self.write(path, text.replace(old, new).encode())

    def value(self, name):
        return self.manifest["values"][f"{name}.value"]

    def record(self, name):
        return json.loads(self.read(f"assets/.records/{name}.json"))

    def changed(self):
        """The files that git would commit."""
        return self.git("status", "--porcelain", "--untracked-files=all").split()[1::2]

    def clone(self, name="clone", *options):
        self.commit()
        self.git("clone", "-q", *options, ".", f"../{name}")
        clone = Watched.__new__(Watched)
        vars(clone).update(vars(self), root=self.root.parent / name)
        clone.environment = dict(self.environment)
        return clone

    def assets(self):
        files = (self.root / "assets").iterdir()
        return {path.name: path.read_bytes() for path in files if path.is_file()}
