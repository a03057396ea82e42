"""What every section of the settings is made from."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator
from pydantic_core import PydanticCustomError

from aicode.errors import suggest

AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, pattern="^[^\x00]*$")]
Texts = Annotated[
    list[Text],
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value, json_schema_input_type=str | list[str]),
]
Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class NoEffect:
    """Marks a key that is accepted, so that other tools' files load, and does nothing."""


Ignored = Annotated[Any, NoEffect]


def bad_key(key: str, problem: str) -> PydanticCustomError:
    """For the validator of a mapping, to put the blame on one of its keys."""
    return PydanticCustomError("bad_key", "{problem}", {"key": key, "problem": problem})


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _read(cls, value: Any) -> Any:
        value = cls.long_form(value)
        for key in value if isinstance(value, dict) else ():
            if key not in cls.model_fields:
                raise bad_key(key, f"unknown key. {suggest(key, cls.model_fields)}")
        return value

    @classmethod
    def long_form(cls, value: Any) -> Any:
        """The mapping that a shorter way to write this section stands for."""
        return value

    @classmethod
    def essentials(cls, value: dict[str, Any]) -> list[str]:
        """What a form asks of a new one, given the answers so far."""
        return [name for name, field in cls.model_fields.items() if field.is_required()] or list(cls.model_fields)[:1]

    @classmethod
    def beside_the_point(cls, value: dict[str, Any]) -> list[str]:
        """What a form leaves out, unless it is set."""
        return []
