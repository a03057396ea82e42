"""Types a parameter that has no annotation by what the project's own calls pass to it."""

from collections.abc import Iterator

from aicode.context.code.facts import CONSTRUCTOR, GIVEN, SHARED, Expr
from aicode.context.code.model import leaf_of
from aicode.context.code.resolve.classes import Classes
from aicode.context.code.resolve.memo import remembered
from aicode.context.code.resolve.values import Bound, Box, Instance, Site, Value, Values, merged

_MOST_FILES = 20
_MOST_CLASSES = 4
_MOST_STEPS = 3
_MOST_SUBCLASSES = 12


class Arguments(Classes):
    def given(self, function: Site, index: int, name: str) -> Values:
        """Of what a caller was given in turn, only that which it hands on unchanged is followed."""
        if self.is_aside:
            return ()
        with self.aside():
            return self._given(function, index, name, _MOST_STEPS)

    @remembered
    def _given(self, function: Site, index: int, name: str, steps: int) -> Values:
        """A function that is given many unrelated things is generic, and its callers say nothing about it."""
        groups = [
            self.value(expr, site) + self._handed_on(expr, site, steps - 1)
            for site, positional, named in self._calls_to(function)
            for expr in (*positional[index : index + 1], *(value for key, value in named if key == name))
        ]
        found = merged([tuple(_received(each) for each in group if type(each) in (Instance, Box)) for group in groups])
        roots = {self.ancestry(each.of)[-1:] for each in found if type(each) is Instance}
        return found if len(roots) <= _MOST_CLASSES else ()

    def _handed_on(self, argument: Expr, caller: Site, steps: int) -> Values:
        bound = caller.scope.names.get(argument) if steps and type(argument) is str else None
        if not bound or bound[0][0] != GIVEN:
            return ()
        return self._given(caller, bound[0][1], bound[0][2], steps)

    @remembered
    def _calls_to(self, function: Site) -> tuple[tuple[Site, Expr, Expr], ...]:
        """The name only finds candidates; each counts if its callee resolves to the function."""
        found = []
        calls = (call for name in dict.fromkeys(self._names_for(function)) for call in self._calls_named(name))
        for site, callee, positional, named in calls:
            for each in self.value(callee, site):
                if self._reaches(each, function):
                    is_unbound = type(each) is Site and each.kind == "method" and positional[:1] == ["self"]
                    found.append((site, positional[is_unbound:], named))
                    break
        return tuple(found)

    def _names_for(self, function: Site) -> Iterator[str]:
        """A constructor is called by the name of any class that inherits it, and by those that replace it."""
        owner, leaf = function.parent, leaf_of(function.scope.name)
        if not owner or owner.kind != "class" or leaf not in ("__init__", "constructor"):
            yield leaf
            return
        for cls in (owner, *self.descendants(owner)[:_MOST_SUBCLASSES]):
            name = leaf_of(cls.scope.name)
            yield name if function in self.inherited(cls, CONSTRUCTOR, False) else f"{name}.{leaf}"

    def _calls_named(self, name: str) -> Iterator[tuple[Site, Expr, Expr, Expr]]:
        paths = self.sharing(f">{name}")
        for path in paths if len(paths) <= _MOST_FILES else ():
            sites = self.sites(path)
            self.reads.add(sites[SHARED].key_of(f">{name}"))
            for key, callee, positional, named in sites[SHARED].scope.names[f">{name}"]:
                yield sites[key], callee, positional, named

    def _reaches(self, callee: Value, function: Site) -> bool:
        if type(callee) is Bound:
            owner, receiver = function.parent, callee.receiver
            may_dispatch = owner and owner.kind == "class" and receiver.origin in ("declared", "self")
            return callee.function is function or bool(owner and may_dispatch and receiver.of in self.ancestry(owner))
        if type(callee) is Site and callee.kind == "class":
            return function in self.inherited(callee, CONSTRUCTOR, False)
        return callee is function


def _received(value: Value) -> Value:
    return value._replace(origin="declared") if type(value) is Instance and value.origin == "self" else value
