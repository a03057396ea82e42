"""What the methods of standard containers do with their items. The names are pooled over all languages."""

from aicode.context.code.resolve.values import Box, Builtin, Row, Values

_GIVE_ITEM = """get pop popleft shift at find setdefault poll peek remove front back getFirst getLast getOrDefault
    computeIfAbsent orElse orElseThrow unwrap expect unwrap_or unwrap_or_else unwrap_or_default borrow
    borrow_mut next"""
_KEEP_ITEMS = """copy slice filter concat sort sorted reverse iter iter_mut into_iter stream iterator as_ref as_mut
    as_deref as_slice clone cloned copied rev take skip lock read write ok ok_or ok_or_else map_err context first last
    findFirst findAny toList drain"""
_TAKE_CALLBACK = """forEach map flatMap filter find findIndex some every sort for_each filter_map flat_map and_then any
    all anyMatch allMatch ifPresent removeIf"""
_GIVING, _KEEPING, _CALLING = (frozenset(names.split()) for names in (_GIVE_ITEM, _KEEP_ITEMS, _TAKE_CALLBACK))


def box_method(box: Box, name: str) -> Values:
    name = name.partition("/")[0]
    returns: Values = ()
    if name in _GIVING:
        returns = box.items
    elif name in _KEEPING:
        returns = (box,)
    elif name in ("values", "values_mut"):
        returns = (Box(box.items, box.items),)
    elif name in ("items", "enumerate"):
        pairs = (Row((box.each if name == "items" else (), box.items)),)
        returns = (Box(pairs, pairs),)
    takes = (Builtin((), box.each),) if name in _CALLING else ()
    return (Builtin(returns, takes),) if returns or takes else ()
