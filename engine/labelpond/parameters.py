"""Parameter classes, and the registries that give their instances names."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Generic, TypeVar

from pydantic import BaseModel, ConfigDict
from pydantic_core import core_schema

from labelpond.errors import InputError


class Parameters(BaseModel):
    """A frozen group of settings. Give every field bounds and a description: users read them."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True
    )


class Component(Parameters):
    """An interchangeable part (a descriptor, distance, annotator or method) with its settings."""

    # Identifies the class in saved runs and models, so it never changes.
    kind: ClassVar[str]

    def pending_downloads(self) -> dict[str, int]:
        """The weights that using this would first have to fetch: their names and bytes."""
        return {}


Part = TypeVar("Part", bound=Component)


class Registry(Generic[Part]):
    """The named, ready-made components of one family. The first is the default.

    A field typed `Annotated[Descriptor, DESCRIPTORS]` accepts a name, a dump or an instance.
    """

    def __init__(
        self, noun: str, named: Mapping[str, Part], summaries: Mapping[str, str] | None = None
    ) -> None:
        self.noun = noun
        self.named = dict(named)
        self.summaries = dict(summaries or {})
        self.default = next(iter(named))
        self._classes = {part.kind: type(part) for part in named.values()}

    @classmethod
    def of_presets(cls, presets: Mapping[str, tuple[str, Part]]) -> "Registry[Part]":
        """From a summary for users and a component, by name."""
        return cls(
            "preset",
            {name: part for name, (_, part) in presets.items()},
            {name: summary for name, (summary, _) in presets.items()},
        )

    def __iter__(self) -> Iterator[str]:
        return iter(self.named)

    def __getitem__(self, name: str) -> Part:
        if name not in self.named:
            raise InputError(f"Unknown {self.noun} {name!r}. Choose from: {', '.join(self)}.")
        return self.named[name]

    def name_of(self, part: Part) -> str:
        """The name of this component, or else of the first one of its class."""
        kin = [name for name, other in self.named.items() if other.kind == part.kind]
        return next((name for name in kin if self.named[name] == part), kin[0])

    def dump(self, part: Part) -> dict[str, Any]:
        return {"kind": part.kind, **part.model_dump(mode="json")}

    def parse(self, value: str | Mapping[str, Any] | Part) -> Part:
        if isinstance(value, str):
            return self[value]
        if not isinstance(value, Mapping):
            return value
        fields = dict(value)
        kind = fields.pop("kind", None)
        if kind not in self._classes:
            raise InputError(f"Unknown kind of {self.noun}: {kind!r}.")
        return self._classes[kind].model_validate(fields)

    def __get_pydantic_core_schema__(self, source: type, handler: Any) -> core_schema.CoreSchema:
        return core_schema.no_info_before_validator_function(
            self.parse,
            core_schema.is_instance_schema(source),
            json_schema_input_schema=core_schema.literal_schema(list(self)),
            serialization=core_schema.plain_serializer_function_ser_schema(self.dump),
        )
