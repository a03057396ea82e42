"""Evaluates an expression to all that it is known to be."""

from aicode.context.code import facts as op
from aicode.context.code.facts import CALLED, CONSTRUCTOR, TOP, Expr
from aicode.context.code.resolve.arguments import Arguments
from aicode.context.code.resolve.boxes import box_method
from aicode.context.code.resolve.memo import remembered
from aicode.context.code.resolve.values import (
    Bound,
    Box,
    Builtin,
    Folder,
    Instance,
    Row,
    Site,
    Space,
    Value,
    Values,
    Variable,
    merged,
)


class Evaluator(Arguments):
    def value(self, expr: Expr, site: Site) -> Values:
        if type(expr) is str:
            return self.lookup(expr, site)
        if not expr:
            return ()
        operand: Expr = expr[1] if len(expr) > 1 else None
        match expr[0]:
            case op.ATTR:
                owners = self.value(operand, site)
                return owners and merged([self.member(owner, expr[2]) for owner in owners])
            case op.CALL:
                callees = self.value(operand, site)
                return callees and merged([self.result(callee) for callee in callees])
            case op.DEF:
                return (site.sites[operand],)
            case op.IN:
                return self.value(expr[2], site.sites[operand])
            case op.IMPORT:
                return self.module(site.sites[TOP], operand)
            case op.SPACE:
                return (self.space(operand, site),)
            case op.ANY:
                return merged([self.value(each, site) for each in expr[1:]])
            case op.FIRST:
                for each in expr[1:]:
                    if found := self.value(each, site):
                        return found
                return ()
            case op.BOX:
                items = self.value(operand, site)
                each = self.value(expr[2], site) if len(expr) > 2 else items
                return (Box(items, each),) if items or each else ()
            case op.TUPLE:
                return (Row(tuple([self.value(each, site) for each in expr[1:]])),)
            case op.GIVEN:
                return self.given(site, operand, expr[2])
            case op.VAR:
                return (Variable(site.sites[operand], expr[2]),)
        return merged([self._derive(value, expr, site) for value in self.value(operand, site)])

    def _derive(self, value: Value, expr: Expr, site: Site) -> Values:
        kind = type(value)
        is_class = kind is Site and value.kind == "class"
        match expr[0]:
            case op.NEW if is_class:
                arguments = tuple([self.value(each, site) for each in expr[2:]])
                return (Instance(value, "declared", arguments if any(arguments) else ()),)
            case op.NEW:  # an alias stands for what it was given
                return () if kind is Site and value.kind in op.FUNCTIONS else (value,)
            case op.SELF if is_class:
                return (Instance(value, "self"),)
            case op.SUPER if kind is Instance:
                return (value._replace(origin="super"),)
            case op.TYPE if kind is Instance:
                return (value.of,)
            case op.PICK if kind is Row:
                return merged(value.parts[expr[2] : expr[2] + 1])
            case op.ITEM | op.EACH | op.PICK:
                return self._contents(value, iterating=expr[0] == op.EACH)
            case op.PARAM:
                return self._parameter(value, expr[2])
        return ()

    def _contents(self, value: Value, *, iterating: bool) -> Values:
        if type(value) is Box:
            return value.each if iterating else value.items
        if type(value) is Row:
            return merged(value.parts)
        if type(value) is not Instance:
            return ()
        found = merged([self.result(each) for each in self.member(value, "__iter__" if iterating else "__getitem__")])
        return merged([each.each for each in found if type(each) is Box]) if iterating else found

    def member(self, owner: Value, name: str) -> Values:
        kind = type(owner)
        if kind is Instance:
            return self._of_instance(owner, name)
        if kind is Site:
            if owner.kind == "class":
                return self.inherited(owner, name, False)
            if owner.kind == "object":
                return self.in_module(owner, name)
            return () if owner.is_local else self.exported(owner, name)
        if kind is Space:
            return self.in_space(owner, name)
        if kind is Folder:
            return self.in_folder(owner, name)
        return box_method(owner, name) if kind is Box else ()

    @remembered
    def _of_instance(self, owner: Instance, name: str) -> Values:
        if name == "__class__":
            return (owner.of,)
        found = self.inherited(owner.of, name, owner.origin == "super")
        if not found:
            return ()
        read = [self.returns(each) if type(each) is Site and each.kind == "property" else (each,) for each in found]
        return self.specialise(merged(read), owner)

    def result(self, callee: Value) -> Values:
        kind = type(callee)
        if kind is Site:
            return (Instance(callee, "made"),) if callee.kind == "class" else self.returns(callee)
        if kind is Bound:
            return self.specialise(self.returns(callee.function), callee.receiver)
        if kind is Instance:
            return merged([self.result(each) for each in self.member(callee, CALLED) if type(each) is Bound])
        return callee.returns if kind is Builtin else ()

    @remembered
    def returns(self, function: Site) -> Values:
        self.reads.add(function.key)
        return merged([self.value(expr, function) for expr in function.scope.returns])

    def _parameter(self, callee: Value, index: int) -> Values:
        kind = type(callee)
        if kind is Builtin:
            return callee.takes if index == 0 else ()
        if kind is Bound:
            return self.specialise(self._declared(callee.function, index), callee.receiver)
        if kind is Instance or (kind is Site and callee.kind == "class"):
            functions = self.member(callee, CALLED if kind is Instance else CONSTRUCTOR)
            return merged([self._parameter(each, index) for each in functions if type(each) in (Bound, Site)])
        return self._declared(callee, index) if kind is Site else ()

    @remembered
    def _declared(self, function: Site, index: int) -> Values:
        self.reads.add(function.key)
        return merged([self.value(expr, function) for expr in function.scope.params[index : index + 1]])
