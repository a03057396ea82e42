"""Checks data against the published schemas that come with check-jsonschema, and words the faults."""

from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache
from typing import Any

Place = tuple[str | int, ...]


def schema_faults(data: Any, schema: str) -> Iterator[tuple[Place, str]]:
    errors = [_likeliest(error) for error in _validator(schema).iter_errors(data)]
    places = [tuple(error.absolute_path) for error in errors]
    above_a_fault = {place[:size] for place in places for size in range(len(place))}
    for place, error in zip(places, errors, strict=True):
        value = error.instance
        if error.validator == "unevaluatedProperties" and place in above_a_fault:
            continue  # one wrong value makes the keys beside it count as unknown
        if error.validator in ("additionalProperties", "unevaluatedProperties"):
            for key in (key for key in value if repr(key) in error.message):
                near = get_close_matches(key, error.schema.get("properties", {}), n=1)
                yield (
                    (*place, key),
                    f"'{key}' is not a key here." + "".join(f" Did you mean '{each}'?" for each in near),
                )
        elif not (isinstance(value, str) and ("${" in value or value == "!reference")):  # filled in later
            yield place, f"{'.'.join(map(str, place)) or 'At the top'}: {_wording(error)}."


def _likeliest(error: Any) -> Any:
    """Of the forms that a value may have, the fault in the one that it comes nearest to."""
    if not error.context:
        return error
    faults = Counter(each.relative_schema_path[0] for each in error.context)

    def nearness(each: Any) -> tuple[int, bool, int]:
        return len(each.absolute_path), each.validator != "type", -faults[each.relative_schema_path[0]]

    return _likeliest(max(error.context, key=nearness))


def _wording(error: Any) -> str:
    if error.validator == "oneOf":
        return "it has keys that exclude each other"
    if (
        error.validator == "required"
        and error.parent
        and all(each.validator == "required" for each in error.parent.context)
    ):
        return "it needs " + " or ".join(dict.fromkeys(each.message.split()[0] for each in error.parent.context))
    return str(error.message).replace(repr(error.instance), "this value", 1)  # which may be long, or a secret


@cache
def _validator(name: str) -> Any:
    from check_jsonschema.builtin_schemas import get_builtin_schema
    from jsonschema.validators import validator_for
    from referencing import Registry

    schema = get_builtin_schema(f"vendor.{name}")
    return validator_for(schema)(schema, registry=Registry())  # an empty registry fetches nothing
