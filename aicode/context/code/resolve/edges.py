"""The edges that leave one file."""

from array import array
from collections.abc import Iterator

from aicode.context.code.facts import ATTR, FUNCTIONS, UNNAMED, Expr
from aicode.context.code.model import leaf_of
from aicode.context.code.resolve.evaluate import Evaluator
from aicode.context.code.resolve.values import Bound, Instance, Site, Sites, Values
from aicode.context.code.store import EdgeRow


class Resolver(Evaluator):
    def base_classes(self, path: str) -> set[tuple[str, str, str]]:
        """For each class of the file: its key, and the file and name of a base."""
        self.start_file()
        sites = self.sites(path)
        classes = [sites[key] for key in sites.facts.classes]
        return {(cls.scope.key, base.of.path, base.of.scope.name) for cls in classes for base in self.bases(cls)}

    def edges(self, path: str) -> tuple[list[EdgeRow], bytes]:
        """The edges, and the keys of the facts that they depend on."""
        self.start_file()
        self._methods: dict[tuple[Instance, str, bool], Values] = {}
        sites, remembered = self.sites(path), len(self.settled)
        top, folder = sites[""].number, path.rpartition("/")[0]
        lines: dict[tuple[int, str, int], int] = {}
        for site, kind, target, line in self._uses(sites):
            is_use = kind != "imports" and target.kind not in UNNAMED
            if is_use and (kind in ("links", "contains") or target.kind not in ("file", "module")):
                lines.setdefault((site.number, kind, target.number), line)
            is_import = kind == "imports" or (
                site.language.imports_packages and target.path.rpartition("/")[0] != folder
            )
            if is_import and target.path != path:
                lines.setdefault((top, "imports", target.sites[""].number), line)
        rows = [
            (source, kind, target, line)
            for (source, kind, target), line in lines.items()
            if kind != "references" or not ((source, "calls", target) in lines or (source, "inherits", target) in lines)
        ]
        # Tests are much of a project, and no other file looks inside one.
        tests = {sites.pop(key) for key, site in list(sites.items()) if site.kind == "test"}
        self.forget_about(tests, len(self.settled) - remembered if tests else 0)
        return sorted(rows), array("I", self.reads).tobytes()

    def _uses(self, sites: Sites) -> Iterator[tuple[Site, str, Site, int]]:
        for site in sites.every():  # before any call, as in `base_classes`, so that both find the same
            for base in self.bases(site) if site.kind == "class" else ():
                yield site, "inherits", base.of, site.scope.line
            if site.parent and site.kind not in UNNAMED:
                yield site.parent, "contains", site, site.scope.line
        for key, kind, expr, line in sites.facts.uses():
            site = sites[key]
            for target, is_slot in self._targets(expr, site, kind == "calls"):
                target = target.function if type(target) is Bound else target
                if type(target) is Site:
                    yield site, "references" if is_slot and kind == "calls" else kind, target, line

    def _targets(self, expr: Expr, site: Site, is_call: bool) -> Values:
        """Each with whether it is only the default of an attribute that callers are meant to replace."""
        if type(expr) is not str and expr[0] == ATTR:
            found: Values = ()
            for owner in self.value(expr[1], site):
                if type(owner) is Instance:
                    found += self._method(owner, expr[2], is_call)
                else:
                    found += tuple([(each, False) for each in self.member(owner, expr[2])])
            return found
        values = self.value(expr, site)
        found = tuple([(each, False) for each in values])
        if type(expr) is str and site.language.implicit_this:
            for each in values:
                found += self._method(each.receiver, expr, is_call) if type(each) is Bound else ()
        return found

    def _method(self, receiver: Instance, name: str, is_call: bool) -> Values:
        if (known := self._methods.get((receiver, name, is_call))) is not None:
            return known
        found = self.inherited(receiver.of, name, receiver.origin == "super")
        may_dispatch = is_call and receiver.origin in ("declared", "self") and not receiver.of.scope.params
        if receiver.of.language.structural:
            found += self.implementations(receiver.of, name) if is_call else ()
        elif may_dispatch and self.has_subclasses(receiver.of):
            found += tuple(each for each in self.overrides(receiver.of, name) if each.kind in FUNCTIONS)
        known = self._methods[receiver, name, is_call] = tuple((each, _is_slot(each, name)) for each in found)
        return known


def _is_slot(value: object, name: str) -> bool:
    """As in `response_class = Response`."""
    return type(value) is Site and value.kind == "class" and leaf_of(value.scope.name) != name
