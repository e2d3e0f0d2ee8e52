"""Registries give components the names by which forms, sweeps, the API and `--set` know them."""

import inspect
import logging
from collections.abc import Callable, Iterator, Mapping
from importlib.metadata import entry_points
from typing import Any, Generic, TypeVar

from pydantic_core import core_schema

from labelpond.errors import InputError
from labelpond.parameters import Component

Part = TypeVar("Part", bound=Component)

logger = logging.getLogger(__name__)


class UnknownKind(InputError):
    """A run or a model needs a component that is not registered, as after removing a plug-in."""


class Registry(Generic[Part]):
    """A registry holds the named, ready-made components of one family. The first is the default.

    Packages add their own through the entry point group `plugins`. A field typed
    `Annotated[Descriptor, DESCRIPTORS]` accepts a name, a dump or an instance.
    """

    def __init__(self, noun: str, named: Mapping[str, Part], plugins: str = "") -> None:
        self.noun = noun
        self.default = next(iter(named))
        self._named: dict[str, Part] = {}
        self._summaries: dict[str, str] = {}
        self._classes: dict[str, type[Part]] = {}
        self._prefixes: dict[str, Callable[[str], Part]] = {}
        self._unloaded_plugins = plugins
        for name, part in named.items():
            self.register(name, part)

    @classmethod
    def of_presets(cls, presets: Mapping[str, tuple[str, Part]], plugins: str) -> "Registry[Part]":
        """Make a registry from each name's summary for users and its component."""
        registry = cls("preset", {name: part for name, (_, part) in presets.items()}, plugins)
        registry._summaries = {name: summary for name, (summary, _) in presets.items()}
        return registry

    @property
    def named(self) -> Mapping[str, Part]:
        self._load_plugins()
        return self._named

    @property
    def summaries(self) -> Mapping[str, str]:
        self._load_plugins()
        return self._summaries

    def register(self, name: str, part: Part, summary: str = "") -> None:
        """Add a component. Its class may be defined again, as when a notebook's cell is rerun."""
        if not getattr(part, "kind", ""):
            raise InputError(f"{type(part).__name__} needs a `kind`, which runs and models store.")
        rivals = {self._classes.get(part.kind, type(part)), type(self._named.get(name, part))}
        if {_full_name(each) for each in rivals} != {_full_name(type(part))}:
            raise InputError(f"Another {self.noun} has the name {name!r} or kind {part.kind!r}.")
        self._named[name], self._classes[part.kind] = part, type(part)
        self._summaries[name] = summary or inspect.cleandoc(part.__doc__ or "").partition("\n")[0]

    def register_kind(self, family: type[Part]) -> None:
        """Read the dumps of a class that has no ready-made instance."""
        self._classes[family.kind] = family

    def register_prefix(self, family: type[Part], from_name: Callable[[str], Part]) -> None:
        """Accept every name of the form `KIND:REST`. The family's instances know their `name`."""
        self.register_kind(family)
        self._prefixes[family.kind] = from_name

    def __iter__(self) -> Iterator[str]:
        return iter(self.named)

    def __getitem__(self, name: str) -> Part:
        # Built-in names are looked up during imports, which is too early to load plug-ins.
        if name in self._named or name in self.named:
            return self._named[name]
        prefix, _, rest = name.partition(":")
        if rest and prefix in self._prefixes:
            return self._prefixes[prefix](rest)
        raise InputError(f"Unknown {self.noun} {name!r}. Choose from: {', '.join(self)}.")

    def name_of(self, part: Part) -> str:
        """Give its name, or else that of the first one of its class, or else its kind."""
        if part.kind in self._prefixes:
            return f"{part.kind}:{part.name}"  # type: ignore[attr-defined]
        same_kind = [name for name, other in self.named.items() if other.kind == part.kind]
        equal = [name for name in same_kind if self._named[name] == part]
        return (equal or same_kind or [part.kind])[0]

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
            self._load_plugins()
        if kind not in self._classes:
            raise UnknownKind(
                f"Unknown kind of {self.noun}: {kind!r}. "
                "Install the plug-in that provides it, or register it."
            )
        return self._classes[kind].model_validate(fields)

    def _load_plugins(self) -> None:
        group, self._unloaded_plugins = self._unloaded_plugins, ""
        for point in entry_points(group=group) if group else ():
            try:
                loaded = point.load()
                self.register(point.name, loaded() if isinstance(loaded, type) else loaded)
            except Exception as error:  # a broken plug-in must not take the built-in ones down
                logger.warning("The plug-in %s could not be loaded: %s", point.value, error)

    def __get_pydantic_core_schema__(self, source: type, handler: Any) -> core_schema.CoreSchema:
        return core_schema.no_info_before_validator_function(
            self.parse,
            core_schema.is_instance_schema(source),
            json_schema_input_schema=core_schema.str_schema(),
            serialization=core_schema.plain_serializer_function_ser_schema(self.dump),
        )


def _full_name(component: type) -> str:
    return f"{component.__module__}.{component.__qualname__}"
