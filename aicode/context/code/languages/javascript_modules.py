"""Where Node, TypeScript and bundlers find a module: relative paths, tsconfig aliases and workspace packages."""

import re
from collections.abc import Iterator

from aicode.context.code.languages.outline import Layout
from aicode.context.code.languages.paths import first_existing, folders_above, join, nearest

_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts")
_SUFFIX = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")
_BUILT = re.compile(r"^(\./)?(dist|build|lib|out)/((esm|cjs|types)/)?")
_ENTRY_POINTS = ("source", "exports", "exports import", "exports default", "module", "main", "types")
_PATHS = "compilerOptions paths "
_MOST_CONFIGS = 12


def find(layout: Layout, importer: str, spec: str) -> str | None:
    if spec.startswith("."):
        return _module(layout, join(importer.rpartition("/")[0], spec))
    for places in (_aliased(layout, importer, spec), _in_packages(layout, importer, spec)):
        for place in places:
            if found := _module(layout, place):
                return found
    return None


def _module(layout: Layout, path: str) -> str | None:
    stems = (_SUFFIX.sub("", path), join(path, "index"))  # TypeScript imports a.ts as a.js
    return path if layout.exists(path) else first_existing(layout, (stem + end for stem in stems for end in _SUFFIXES))


def _aliased(layout: Layout, importer: str, spec: str) -> Iterator[str]:
    names = (join(folder, name) for folder in folders_above(importer) for name in ("tsconfig.json", "jsconfig.json"))
    configs = [config] if (config := first_existing(layout, names)) else []
    for config in configs:
        settings, folder = layout.settings(config), config.rpartition("/")[0]
        related = [join(folder, each) for key in ("extends", "references path") for each in settings.get(key, ())]
        related = [each if each.endswith(".json") else f"{each}.json" for each in related]
        configs += [each for each in related if each not in configs][: max(_MOST_CONFIGS - len(configs), 0)]
    bases = [
        join(each, "..", url) for each in configs for url in layout.settings(each).get("compilerOptions baseUrl", ())
    ]
    for config in configs:
        base = bases[0] if bases else join(config, "..")
        yield from (join(base, target) for target in _mapped(layout.settings(config), _PATHS, spec))
    yield from (join(base, spec) for base in bases[:1])


def _in_packages(layout: Layout, importer: str, spec: str) -> Iterator[str]:
    if spec.startswith("#"):
        manifest = first_existing(layout, (join(folder, "package.json") for folder in folders_above(importer)))
        if manifest:
            yield from (join(manifest, "..", each) for each in _mapped(layout.settings(manifest), "imports ", spec))
        return
    name = "/".join(spec.split("/")[: 2 if spec.startswith("@") else 1])
    inner = "." + spec[len(name) :]
    for manifest in nearest(layout.sharing(f"npm:{name}"), importer):
        settings = layout.settings(manifest)
        entries = _mapped(settings, "exports ", inner)
        entries += [entry for key in _ENTRY_POINTS for entry in settings.get(key, ())] if inner == "." else []
        sources = [_BUILT.sub("src/", entry) for entry in entries]
        yield from (join(manifest, "..", each) for each in (*sources, *entries, f"src/{inner}", inner))


def _mapped(settings: dict[str, list[str]], table: str, spec: str) -> list[str]:
    """The targets of the patterns that match, the most specific first."""
    found = []
    for key, targets in settings.items():
        if key.startswith(table):
            start, star, end = key.removeprefix(table).partition(" ")[0].partition("*")
            if spec == start or (star and spec.startswith(start) and spec.endswith(end)):
                rest = spec[len(start) : len(spec) - len(end)]
                found += [(len(start), target.replace("*", rest)) for target in targets]
    return [target for _, target in sorted(found, key=lambda each: -each[0])]
