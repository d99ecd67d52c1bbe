"""Which of the packages that a run loaded are its inputs."""

from collections.abc import Collection, Mapping

from figmake.trace.libraries import Libraries

_START_UP_HOOKS = ("sitecustomize", "usercustomize")


def package_inputs(
    libraries: Libraries, is_optional: Mapping[str, bool], named: Collection[str]
) -> set[str]:
    """The input keys for packages that the code names, and what they require or surely import.

    `is_optional` has every top-level package that was loaded.
    """
    # Names with an underscore are the start-up hooks of installers, or parts of other packages.
    public = (name for name in is_optional if name[:1] != "_" and name not in _START_UP_HOOKS)
    providers = {package: libraries.providers(package) for package in public}
    counted = [package for package in providers if package in named or not is_optional[package]]
    needed = list({name for package in counted for name in providers[package]})
    for name in needed:
        needed += {*libraries.requirements(name)} - {*needed}
    own = {name for package in counted if package in named for name in providers[package]}
    loaded = {name for names in providers.values() for name in names}
    return {
        "library:python",
        *(f"library:{name}" for name in own),
        *(f"dependency:{name}" for name in loaded.intersection(needed) - own),
        *(f"package:{package}" for package in counted if not providers[package]),
    }
