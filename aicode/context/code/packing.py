"""Facts as they are stored. Other files need few of a file's scopes, so each is decoded only when asked for."""

from typing import TypeVar

import msgspec
from msgspec import Raw
from msgspec.msgpack import Decoder, encode

from aicode.context.code.facts import UNNAMED, Expr, Facts, Scope
from aicode.context.code.model import Damaged

_T = TypeVar("_T")


class Packed(msgspec.Struct, array_like=True, gc=False):
    scopes: dict[str, Raw]
    classes: list[str]
    """Their keys."""
    foreign: list[str]
    """The names of types that are extended here, but are no node of this file."""
    settings: dict[str, list[str]]
    encoded_uses: Raw

    def scope(self, key: str) -> Scope:
        return _decoded(_SCOPE, self.scopes[key])

    def uses(self) -> list[tuple[str, str, Expr, int]]:
        return _decoded(_USES, self.encoded_uses)


_PACKED, _SCOPE, _USES = Decoder(Packed), Decoder(Scope), Decoder(list[tuple[str, str, Expr, int]])


def pack(facts: Facts) -> bytes:
    scopes = facts.scopes.values()
    foreign = {scope.name for scope in scopes} - {scope.name for scope in scopes if scope.kind not in UNNAMED}
    classes = [scope.key for scope in scopes if scope.kind == "class"]
    uses = [(*use, line) for use, line in facts.uses.items()]
    return encode([facts.scopes, classes, sorted(foreign), facts.settings, uses])


def unpack(stored: bytes) -> Packed:
    return _decoded(_PACKED, stored)


def _decoded(decoder: "Decoder[_T]", stored: bytes | Raw) -> _T:
    try:
        return decoder.decode(stored)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Damaged from error
