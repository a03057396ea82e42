"""Inheritance, members and type arguments."""

from itertools import takewhile

from aicode.context.code.facts import FUNCTIONS, SHARED
from aicode.context.code.model import leaf_of
from aicode.context.code.resolve.memo import fact_key, remembered
from aicode.context.code.resolve.names import Names
from aicode.context.code.resolve.values import Bound, Box, Instance, Row, Site, Value, Values, Variable, merged

_MOST_IMPLEMENTATIONS = 100


class Classes(Names):
    @remembered
    def parts(self, cls: Site) -> tuple[Site, ...]:
        """The class, and the extensions that add methods to it."""
        key = f"+{leaf_of(cls.scope.name)}"
        return (cls, *(part for part, extended in self._extensions(key) if cls in extended))

    @remembered
    def _extensions(self, key: str) -> tuple[tuple[Site, Values], ...]:
        found = []
        for path in self.sharing(key):
            shared = self.sites(path)[SHARED]
            self.reads.add(shared.key_of(key))
            for part in (part for expr in shared.scope.names[key] for part in self.value(expr, shared)):
                self.reads.add(part.key)
                found.append((part, self.value(part.scope.extends, part)))
        return tuple(found)

    def _parts(self, cls: Site) -> tuple[Site, ...]:
        return (cls.language.open_classes and self.parts(cls)) or (cls,)

    @remembered
    def bases(self, cls: Site) -> tuple[Instance, ...]:
        parts = self._parts(cls)
        self.reads.update([part.key for part in parts])
        found = [base for part in parts for expr in part.scope.bases for base in self.value(expr, part)]
        return tuple(base for base in found if type(base) is Instance and base.of is not cls)

    @remembered
    def ancestry(self, cls: Site) -> tuple[Site, ...]:
        """Where members are looked for, in order. A class comes after all that inherit from it."""
        chain = [ancestor for base in self.bases(cls) for ancestor in self.ancestry(base.of)]
        return (*self._parts(cls), *reversed(dict.fromkeys(reversed(chain))))

    @remembered
    def inherited(self, cls: Site, name: str, skip_own: bool) -> Values:
        hidden = False
        for ancestor in self.ancestry(cls)[len(self._parts(cls)) if skip_own else 0 :]:
            found = self.own(ancestor, name)
            if hidden:  # a field that was assigned something unknown keeps the type declared above it
                found = tuple(each for each in found if type(each) is not Site)
            if found:
                return found
            hidden = hidden or name in ancestor.scope.names
        return ()

    def has_subclasses(self, cls: Site) -> bool:
        self.reads.add(subclasses_key(cls.path, cls.scope.name))
        return (cls.path, cls.scope.name) in self.subclasses

    @remembered
    def descendants(self, cls: Site) -> tuple[Site, ...]:
        found = {cls: None}
        queue = [cls]
        for each in queue:
            self.reads.add(subclasses_key(each.path, each.scope.name))
            for path, key in self.subclasses.get((each.path, each.scope.name), ()):
                if (child := self.sites(path)[key]) not in found:
                    found[child] = None
                    queue.append(child)
        return tuple(queue[1:])

    @remembered
    def overrides(self, cls: Site, name: str) -> Values:
        """What a call may reach instead. A mixin that lacks the method gets it from whatever it is mixed with."""
        places = self._below(cls) if self.inherited(cls, name, False) else self._beside(cls)
        self.reads.add(fact_key("member", name))  # one key, rather than one for each of thousands of classes
        found = [self.bound(place, name) for place in places if name in place.scope.names]
        return tuple(dict.fromkeys(each for group in found for each in group if type(each) is Site))

    @remembered
    def implementations(self, interface: Site, name: str) -> Values:
        """The methods of that name, of each type that has every signature that the interface requires."""
        required = [signature for each in self.ancestry(interface) for signature in each.scope.requires]
        found: dict[Site, None] = {}
        for signature in (each for each in required if each.startswith(f"{name}(")):
            for part, types in self._extensions(signature):
                family = (each for cls in types if type(cls) is Site for each in (cls, *self.descendants(cls)))
                if any(all(self._has(cls, each) for each in required) for cls in family):
                    found.update(dict.fromkeys(self.own(part, signature)))
        return tuple(found) if len(found) <= _MOST_IMPLEMENTATIONS else ()

    def _has(self, cls: Site, signature: str) -> bool:
        """A struct may have it from an interface that it embeds."""
        embedded = (signature in each.scope.requires for each in self.ancestry(cls))
        return bool(self.inherited(cls, signature, False)) or any(embedded)

    @remembered
    def _below(self, cls: Site) -> tuple[Site, ...]:
        """Subclasses, and the mixins that they put ahead of the class."""
        found: dict[Site, None] = {}
        for child in self.descendants(cls):
            found.update(dict.fromkeys(self._parts(child)))
            if len(child.scope.bases) > 1:
                found.update(dict.fromkeys(takewhile(lambda each: each is not cls, self.ancestry(child))))
        return tuple(found)

    @remembered
    def _beside(self, cls: Site) -> tuple[Site, ...]:
        return tuple(dict.fromkeys(ancestor for child in self.descendants(cls) for ancestor in self.ancestry(child)))

    def specialise(self, values: Values, receiver: Instance, depth: int = 0) -> Values:
        """The values as this receiver has them: with its type arguments, and with itself for `self`."""
        return merged([self._specialise(value, receiver, depth + 1) for value in values]) if depth < 5 else ()

    def _specialise(self, value: Value, receiver: Instance, depth: int) -> Values:
        kind = type(value)
        if kind is Site:
            return (Bound(value, receiver),) if value.kind in FUNCTIONS or value.kind == "lambda" else (value,)
        if kind is Variable:
            return self._argument(receiver, value, depth)
        if kind is Instance and value.origin == "self":
            if value.of is receiver.of or value.of in self.ancestry(receiver.of):
                return (receiver._replace(origin="self") if receiver.origin == "super" else receiver,)
            return (value._replace(origin="declared"),)
        if kind is Instance and value.arguments:
            arguments = tuple(self.specialise(each, receiver, depth) for each in value.arguments)
            return (value._replace(arguments=arguments),)
        if kind is Box:
            return (Box(*(self.specialise(each, receiver, depth) for each in value)),)
        if kind is Row:
            return (Row(tuple(self.specialise(each, receiver, depth) for each in value.parts)),)
        return (value,)

    def _argument(self, receiver: Instance, variable: Variable, depth: int) -> Values:
        if variable.of is receiver.of:
            return merged(receiver.arguments[variable.position : variable.position + 1])
        for base in self.bases(receiver.of) if depth < 5 else ():
            if variable.of in self.ancestry(base.of):
                return self.specialise(self._argument(base, variable, depth + 1), receiver, depth)
        return ()


def subclasses_key(path: str, name: str) -> int:
    return fact_key("subclasses", path, name)
