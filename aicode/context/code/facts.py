"""What every language is lowered to: scopes, the names that they bind, and small expressions.

An expression is a name, None for something unknown, or a sequence that starts with one of the operators below.
A type stands for its values, so an annotation and an assignment are the same kind of evidence.
"""

from typing import Any, Final, TypeAlias

import msgspec

Expr: TypeAlias = Any

ATTR: Final = 0  # (owner, name)
CALL: Final = 1  # (callee): what it returns
DEF: Final = 2  # (key): a scope of this file
IN: Final = 3  # (key, expr): as seen from another scope of this file
IMPORT: Final = 4  # (spec): a module, found by the language's own rules
SPACE: Final = 5  # (prefix): a namespace that files share, such as a Go or Java package
ANY: Final = 6  # (*exprs)
FIRST: Final = 7  # (*exprs): the first that is known
NEW: Final = 8  # (type, *type arguments): a value of that type or a subtype
SELF: Final = 9  # (class): the object that a method was called on
SUPER: Final = 10  # (object): the same object, seen from above its class
TYPE: Final = 11  # (object): its class
BOX: Final = 12  # (item[, each]): a container from outside the project; what indexing and iterating give
ITEM: Final = 13  # (container)
EACH: Final = 14  # (container)
TUPLE: Final = 15  # (*exprs)
PICK: Final = 16  # (tuple, index)
PARAM: Final = 17  # (callee, index): what it expects there, which types a callback
VAR: Final = 18  # (key, index): a type parameter of that class
GIVEN: Final = 19  # (index, name): what callers pass to this parameter of the function

# Keys of scopes that any file may have.
TOP: Final = ""
EXPORTS: Final = "<exports>"  # what importers see, where that is not simply the top scope
SHARED: Final = "<shared>"  # what other files look up: names in a SPACE, packages, "+Type" extensions, ">name" calls

# Members that are used without being named.
CONSTRUCTOR: Final = "<new>"
CALLED: Final = "<call>"

FUNCTIONS: Final = frozenset({"function", "method", "property", "test"})
UNNAMED: Final = frozenset({"lambda", "block", "object", "extension"})
"""Scopes that are no node of the graph. What happens in them counts for the node around them."""
LOCAL: Final = FUNCTIONS | {"lambda", "block"}


class Scope(msgspec.Struct, array_like=True, gc=False):
    key: str
    """Unique in the file. It follows from the kind, the name and the parent, never from lines."""
    kind: str
    name: str
    """Dotted within the file. Overloads share it, and so are one node."""
    parent: str | None
    line: int = 0
    end: int = 0
    names: dict[str, list[Expr]] = {}
    stars: list[Expr] = []
    """Where names that are not bound here come from: `import *`, `#include`, the package."""
    params: list[Expr] = []
    """A class has some if its type arguments choose among its implementations, so a call names none of them."""
    returns: list[Expr] = []
    bases: list[Expr] = []
    extends: Expr = None
    """The type that an extension adds methods to."""
    requires: list[str] = []
    """The signatures that a type must have to implement this interface without saying so."""


class Facts(msgspec.Struct):
    scopes: dict[str, Scope] = {}
    settings: dict[str, list[str]] = {}
    """What a manifest says about where modules are."""
    uses: dict[tuple[str, str, Expr], int] = {}
    """From the key of a scope, a kind of edge and what is used, to the first line that does so."""


def attr(owner: Expr, *names: str) -> Expr:
    for name in names:
        owner = owner and (ATTR, owner, name)
    return owner


def apply(operator: int, operand: Expr, *rest: Any) -> Expr:
    """Unknown if the operand is."""
    return operand and (operator, operand, *rest)


def either(*exprs: Expr, operator: int = ANY) -> Expr:
    known = list(dict.fromkeys(filter(None, exprs)))
    return (operator, *known) if len(known) > 1 else known[0] if known else None


def box(item: Expr) -> Expr:
    return apply(BOX, item)
