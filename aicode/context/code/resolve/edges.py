"""The edges that leave one file."""

from collections.abc import Iterator

from aicode.context.code.facts import ATTR, FUNCTIONS, UNNAMED, Expr
from aicode.context.code.model import node_number
from aicode.context.code.resolve.evaluate import Evaluator
from aicode.context.code.resolve.values import Bound, Instance, Site, Values
from aicode.context.code.store import EdgeRow


class Resolver(Evaluator):
    def base_classes(self, path: str) -> set[tuple[str, str, str]]:
        """For each class of the file: its key, and the file and name of a base."""
        self.start_file()
        classes = [site for site in self.sites(path).values() if site.kind == "class"]
        return {(cls.scope.key, base.of.path, base.of.scope.name) for cls in classes for base in self.bases(cls)}

    def edges(self, path: str) -> tuple[list[EdgeRow], set[int]]:
        """The edges, and the facts that they depend on."""
        self.base_classes(path)  # for what it reads
        sites, file = self.sites(path), self.files[path]
        nodes = sites.facts.node_names()
        lines: dict[tuple[str, str, str, str], int] = {}
        for site in sites.values():
            scope = site.scope
            source = sites.facts.owner(scope, nodes)
            if scope.kind not in UNNAMED and site.parent:
                container = sites.facts.owner(site.parent.scope, nodes)
                lines.setdefault((container, "contains", path, source), scope.line)
            for kind, target, line in self._uses(site):
                if kind == "imports":
                    if target.path != path:
                        lines.setdefault(("", kind, target.path, ""), line)
                elif target.kind not in UNNAMED and (kind == "links" or target.kind not in ("file", "module")):
                    lines.setdefault((source, kind, target.path, target.scope.name), line)
                    if site.language.imports_packages and target.path.rpartition("/")[0] != path.rpartition("/")[0]:
                        lines.setdefault(("", "imports", target.path, ""), line)
        rows = [
            (node_number(file, source), kind, node_number(self.files[other], name), line)
            for (source, kind, other, name), line in lines.items()
            if kind != "references" or not any((source, said, other, name) in lines for said in ("calls", "inherits"))
        ]
        return rows, self.reads

    def _uses(self, site: Site) -> Iterator[tuple[str, Site, int]]:
        if site.kind == "class":
            for base in self.bases(site):
                yield "inherits", base.of, site.scope.line
        for kind, uses in site.scope.uses.items():
            for expr, line in uses:
                for target in self._targets(expr, site, dispatch=kind == "calls"):
                    target = target.function if type(target) is Bound else target
                    if type(target) is Site:
                        yield "calls" if target.kind == "property" else kind, target, line

    def _targets(self, expr: Expr, site: Site, *, dispatch: bool) -> Values:
        if type(expr) is str:
            found = self.lookup(expr, site)
            if dispatch and site.language.implicit_this:
                for each in found:
                    found += self._dispatched(each.receiver, expr) if type(each) is Bound else ()
            return found
        if expr[0] != ATTR:
            return self.value(expr, site)
        found, name = (), expr[2]
        for owner in self.value(expr[1], site):
            if type(owner) is Instance:
                found += self.inherited(owner.of, name, owner.origin == "super")
                found += self._dispatched(owner, name) if dispatch else ()
            else:
                found += self.member(owner, name)
        return found

    def _dispatched(self, receiver: Instance, name: str) -> Values:
        if receiver.origin in ("made", "super") or not self.descendants(receiver.of):
            return ()
        return tuple(
            each for each in self.overrides(receiver.of, name) if each.kind in FUNCTIONS or each.kind == "class"
        )
