"""The project as the resolver sees it. Facts are loaded when first needed, and every look is recorded."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from aicode.context.code.facts import EXPORTS, SHARED, TOP
from aicode.context.code.languages.paths import folders_above
from aicode.context.code.packing import Packed, unpack
from aicode.context.code.resolve.memo import Memo, fact_key
from aicode.context.code.resolve.values import Sites
from aicode.context.code.store import Extract, Store, Subclasses


class Sources(Memo):
    def __init__(self, store: Store | Extract) -> None:
        super().__init__()
        self.store = store
        self.files = store.file_numbers()
        self.subclasses: Subclasses = {}
        self._sites: dict[str, Sites] = {}

    def take_subclasses(self, subclasses: Subclasses) -> None:
        self.subclasses = subclasses

    def sites(self, path: str) -> Sites:
        if path not in self._sites:
            self._sites[path] = Sites(path, self.files[path], unpack(self.store.facts(self.files[path])))
        return self._sites[path]

    def exists(self, path: str) -> bool:
        self.reads.add(fact_key("file", path))
        return path in self.files

    def is_folder(self, path: str) -> bool:
        self.reads.add(fact_key("folder", path))
        return path in self.folders

    def named(self, name: str) -> Sequence[str]:
        self.reads.add(fact_key("named", name))
        return self._by_name.get(name, ())

    def settings(self, path: str) -> dict[str, list[str]]:
        self.reads.add(fact_key("settings", path))
        return self.sites(path).facts.settings if path in self.files else {}

    def sharing(self, full_name: str) -> list[str]:
        self.reads.add(fact_key("shared", full_name))
        return self.store.files_sharing(full_name)

    @cached_property
    def folders(self) -> set[str]:
        return folders_of(list(self.files))

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in sorted(self.files):
            found.setdefault(path.rpartition("/")[2], []).append(path)
        return found


def folders_of(paths: list[str]) -> set[str]:
    parents = {path.rpartition("/")[0] + "/" for path in paths}
    return {folder for parent in parents for folder in folders_above(parent)}


def changed_keys(path: str, old: Packed | None, new: Packed | None) -> set[int]:
    """The facts that differ between two versions of a file. None means that it does not exist."""
    before, after = (dict(_contents(path, facts)) if facts else {} for facts in (old, new))
    return {entry[0] for entry in before.keys() | after.keys() if before.get(entry) != after.get(entry)}


def _contents(path: str, facts: Packed) -> Iterator[tuple[tuple[int, str], object]]:
    yield (fact_key("file", path), ""), True
    yield (fact_key("named", path.rpartition("/")[2]), ""), True
    yield (fact_key("settings", path), ""), facts.settings
    for site in Sites(path, 0, facts).every():
        scope, key = site.scope, site.scope.key
        shape = scope.stars, scope.params, scope.returns, scope.bases, scope.extends, scope.requires
        yield (site.key, key), (shape, site.is_local and scope.names)
        for name, exprs in () if site.is_local else scope.names.items():
            yield (site.key_of(name), key), exprs
            if key == SHARED:
                yield (fact_key("shared", name), key), True
            elif key in (TOP, EXPORTS) or scope.kind == "module":
                yield (fact_key("starred", name), key), True
            else:
                yield (fact_key("member", name), key), exprs
