"""Seed every source of randomness in a step, and notice whether the step drew on any."""

from __future__ import annotations

import hashlib
import random
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from figmake.importing import when_imported
from figmake.patching import Patches
from figmake.user_code import FIGMAKE, INSTALLED, callers, file_of, is_users, origin_of_call

if TYPE_CHECKING:
    from numpy.random import Generator


@dataclass(frozen=True)
class Start:
    """Where a step's stream begins."""

    seed: int
    state: dict[str, Any] | None = None  # of its generator, in place of what `seed` would give

    @classmethod
    def derived(cls, seed: int, name: str, state: dict[str, Any] | None = None) -> Start:
        digest = hashlib.sha256(f"{seed} {name}".encode()).digest()
        return cls(int.from_bytes(digest[:16]), state)


@dataclass
class _Global:
    """The global generator of `random` or of `numpy.random`, through its unpatched functions."""

    seed: Callable[[int], object]
    get_state: Callable[[], Any]
    set_state: Callable[[Any], object]
    first_state: object = None
    is_the_scripts: bool = False  # it has chosen a seed or state, so it is as under plain Python

    def start(self, seed: int) -> None:
        self.seed(seed)
        self.first_state = self.state()

    def state(self) -> object:
        return [part.tobytes() if hasattr(part, "tobytes") else part for part in self.get_state()]


class Randomness:
    """The streams of one process: the user's, and apart from them one for each library."""

    def __init__(self, start: Start) -> None:
        self._step = start
        self._globals: dict[str, _Global] = {}
        self._before_imports: dict[object, dict[str, Any]] = {}  # the globals' states, by import
        self._begin(start)

    def _begin(self, start: Start) -> None:
        self._start = start
        self._generator: Generator | None = None
        self._sources: dict[str, random.Random] = {}
        self._handed_out = self._touched = False

    def enter_worker(self, name: str) -> None:
        """Reseed for a worker. An inherited generator object stays a copy, as in plain Python."""
        self._begin(Start.derived(self._step.seed, f"worker {name} {self._step.state}"))
        for module, generator in self._globals.items():
            if module == "random" or not generator.is_the_scripts:  # Python reseeds its own too
                generator.start(self._start.seed)

    def generator(self) -> Generator:
        if self._generator is None:
            from numpy.random import PCG64, Generator

            self._generator = Generator(PCG64(self._start.seed))
            if self._start.state:
                self._generator.bit_generator.state = self._start.state
        return self._generator

    @property
    def used(self) -> bool:
        drawn = self._touched or self._generator is not None
        return drawn or any(one.state() != one.first_state for one in self._globals.values())

    @property
    def state(self) -> dict[str, Any] | None:
        return dict(self._generator.bit_generator.state) if self._generator else None

    def install(self, patches: Patches) -> None:
        self._add("random", _Global(random.seed, random.getstate, random.setstate))
        when_imported("numpy.random", self._add_numpy)
        patches.apply(
            {
                "random:Random.seed": self._seed_instance,
                "random:seed": self._seed_python,
                "random:getstate": self._copy_state,
                "random:setstate": partial(self._choose_state, "random"),
                "numpy.random:seed": partial(self._choose_state, "numpy"),
                "numpy.random:get_state": self._copy_state,
                "numpy.random:set_state": partial(self._choose_state, "numpy"),
                "numpy.random:default_rng": self._default_rng,
                # Every generator that NumPy makes without a seed takes its entropy from this.
                "numpy.random:bit_generator.randbits": lambda _, bits: self._entropy(bits),
                # It is held for the length of an import, and adds no frame to it.
                "importlib:_bootstrap._ModuleLockManager.__enter__": self._before_import,
                "importlib:_bootstrap._ModuleLockManager.__exit__": self._after_import,
            }
        )

    def _add(self, module: str, generator: _Global) -> None:
        self._globals[module] = generator
        generator.start(self._start.seed)

    def _add_numpy(self, module: Any) -> None:
        stock = module.seed

        def seed(number: int) -> None:
            stock(number if number < 2**32 else module.SeedSequence(number).generate_state(4))

        self._add("numpy", _Global(seed, module.get_state, module.set_state))

    def _entropy(self, bits: int) -> int:
        origin = origin_of_call()
        asker = f" {origin.library} {origin.importing}" if origin.library else ""
        self._touched |= not origin.importing
        if asker not in self._sources:
            self._sources[asker] = random.Random(f"entropy {self._start.seed}{asker}")
        return self._sources[asker].getrandbits(bits)

    def _seed_instance(self, stock: Any, generator: Any, a: Any = None, version: int = 2) -> None:
        # Python's own generators, such as that of `tempfile`, must stay unpredictable.
        modules = (str(frame.f_globals.get("__name__")).partition(".")[0] for frame in callers())
        if a is None:
            maker = next((name for name in modules if name not in ("random", "figmake")), "")
            a = None if maker in sys.stdlib_module_names else self._entropy(128)
        stock(generator, a, version)

    def _seed_python(self, stock: Any, a: Any = None, version: int = 2) -> None:
        self._globals["random"].is_the_scripts = a is not None
        stock(self._entropy(128) if a is None else a, version)

    def _choose_state(self, module: str, stock: Any, *arguments: Any, **options: Any) -> Any:
        given = [*arguments, *options.values()]
        self._globals[module].is_the_scripts = any(value is not None for value in given)
        return stock(*arguments, **options)

    def _copy_state(self, stock: Any, *arguments: Any, **options: Any) -> Any:
        self._touched = True  # whoever copies the state can draw without moving the original
        return stock(*arguments, **options)

    def _default_rng(self, stock: Any, seed: Any = None) -> Any:
        if seed is not None or self._handed_out or origin_of_call().library:
            return stock(seed)
        self._handed_out = True
        return self.generator()

    def _before_import(self, stock: Any, lock: Any) -> Any:
        result = stock(lock)
        skipped = (*FIGMAKE, "<frozen")
        importer = next((f for f in callers() if not file_of(f).startswith(skipped)), None)
        if importer and (importer.f_code.co_name != "<module>" or is_users(file_of(importer))):
            self._before_imports[lock] = {n: one.get_state() for n, one in self._globals.items()}
        return result

    def _after_import(self, stock: Any, lock: Any, *exception: Any) -> Any:
        """Take back what a library drew from the unseeded global generators while it loaded."""
        states = self._before_imports.pop(lock, None)
        module = getattr(sys.modules.get(lock._name), "__dict__", {})
        is_library = str(module.get("__file__")).startswith(INSTALLED)
        # Another thread may have drawn meanwhile, and must not get the same numbers again.
        if states and is_library and sum(not t.daemon for t in threading.enumerate()) == 1:
            for name, generator in self._globals.items():
                if name in states and not generator.is_the_scripts:
                    generator.set_state(states[name])
                elif not generator.is_the_scripts:
                    generator.start(self._start.seed)
        return stock(lock, *exception)
