"""How JavaScript hands values out: `export`, `module.exports`, and assignments to members and prototypes."""

from tree_sitter import Node

from aicode.context.code.facts import DEF, EXPORTS, Expr, Scope, attr
from aicode.context.code.languages.javascript_values import FUNCTION_VALUES, WHOLE, JavaScriptValues
from aicode.context.code.languages.walker import children, field, first


class JavaScriptExports(JavaScriptValues):
    def begin(self, root: Node) -> None:
        self.special(EXPORTS)
        self.receivers: dict[int, Expr] = {}
        """What `this` is, in functions that were assigned to a member."""
        self._holders: dict[tuple[str, str], Scope] = {}

    def on_export_statement(self, node: Node) -> None:
        if self.scope is not self.top:
            return
        source = field(node, "source")
        module = source and self.imported(self.text(source)[1:-1], node)
        is_default = any(child.type in ("default", "=") for child in node.children)
        if declaration := field(node, "declaration"):
            declaration = first(declaration) if declaration.type == "ambient_declaration" else declaration
            for each in children(declaration, "variable_declarator") or filter(None, [declaration]):
                pattern = field(each, "name")
                for name in [name for name, _ in self.bindings(pattern, None)] or [self.text(pattern)]:
                    self.export("default" if is_default else name, name)
        elif is_default:
            value = field(node, "value") or first(node)
            self.export("default", self.named_value(value, self.text(field(value, "name")) or "default"))
        elif clause := first(node, "export_clause"):
            for each in children(clause):
                name = self.text(field(each, "name"))
                self.export(self.text(field(each, "alias")) or name, attr(module, name) if module else name)
        elif alias := first(node, "namespace_export"):
            self.export(self.text(first(alias)), module)
        elif module:
            self.special(EXPORTS).stars.append(module)

    def on_assignment_expression(self, node: Node) -> None:
        left, right = field(node, "left"), field(node, "right")
        if not (left and right) or left.type not in ("identifier", "member_expression"):
            return
        owner, _, name = self.text(left).rpartition(".")
        if not owner:
            self.bind(name, self.here(self.named_value(right, name)), self._declaring(name))
        elif (owner, name) == ("module", "exports"):
            value = self.here(self.named_value(right, self.text(field(right, "name")) or "exports"))
            self.export(WHOLE, value)
            self.special(EXPORTS).stars += filter(None, [value])
        elif owner in ("exports", "module.exports"):
            self.export(name, self.here(self.named_value(right, name)))
        elif owner == "this":
            if home := self.around("class") or self._prototype_around():
                self.bind(name, self.here(self.value(right)), home)
        elif name == "prototype" and owner.isidentifier():
            self._holder(f"{owner}.prototype").stars += filter(None, [self.here(self.value(right))])
        elif right.type in FUNCTION_VALUES and (base := owner.removesuffix(".prototype")).isidentifier():
            self.receivers[right.id] = self.here(self.value(field(left, "object")))
            self.bind(name, self.named_value(right, f"{base}.{name}"), self._holder(owner))

    def _prototype_around(self) -> Scope | None:
        """In a constructor function, `this.x = …` adds to what its instances have."""
        function = self.scope
        is_constructor = function.kind == "function" and function.name[:1].isupper()
        return self._holder(f"{function.name.partition('.')[0]}.prototype") if is_constructor else None

    def _declaring(self, name: str) -> Scope:
        scope = self.scope
        while scope is not self.top and (name not in scope.names or scope.kind == "class"):
            scope = self.parent(scope)
        return scope

    def _holder(self, owner: str) -> Scope:
        """An object for the members that are assigned to `name` or to `name.prototype`."""
        name, _, inner = owner.partition(".")
        home = self._holder(name) if inner else self._declaring(name)
        if (home.key, owner) not in self._holders:
            holder = self._holders[home.key, owner] = self.add("object", "", parent=home)
            self.bind(inner or name, (DEF, holder.key), home)
        return self._holders[home.key, owner]
