"""Parameters as a flat list of `key=value` settings, for `--set`, forms and comparisons."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import ValidationError
from pydantic.config import JsonDict
from pydantic.fields import FieldInfo

from labelpond.errors import InputError
from labelpond.parameters import Parameters
from labelpond.registry import Registry

Group = TypeVar("Group", bound=Parameters)

UNSET = ("", "auto", "none")
FOR_ONE_CASE: JsonDict = {"for_one_case": True}  # as a field's `json_schema_extra`


@dataclass(frozen=True)
class Setting:
    key: str  # dotted, such as "sfla.frogs"
    text: str  # the value as a user would type it; empty when unset
    help: str
    choices: tuple[str, ...]  # empty when any value within bounds will do
    bounds: str  # such as "1 to 200"
    is_for_one_case: bool = False  # a place in one scan, which means nothing for a dataset


def list_settings(parameters: Parameters, prefix: str = "") -> Iterator[Setting]:
    for name, field in type(parameters).model_fields.items():
        value = getattr(parameters, name)
        if not isinstance(value, Parameters) or _registry(field):
            text, help = _as_text(value, _registry(field)), field.description or ""
            is_for_one_case = field.json_schema_extra == FOR_ONE_CASE
            yield Setting(
                prefix + name, text, help, _choices(field), _bounds(field), is_for_one_case
            )
        if isinstance(value, Parameters):
            yield from list_settings(value, f"{prefix}{name}.")


def changed_settings(base: Parameters, parameters: Parameters) -> dict[str, str]:
    """Return the fewest settings that turn `base` into `parameters`."""
    changes: dict[str, str] = {}
    for wanted in list_settings(parameters):
        if wanted not in list_settings(base):
            changes[wanted.key] = wanted.text
            base = _replace(base, wanted.key.split("."), parameters)
    return changes


def override(parameters: Group, changes: Mapping[str, Any], prefix: str = "") -> Group:
    """Return a copy with the dotted keys changed.

    Values may be text, as typed on a command line.
    """
    fields = type(parameters).model_fields
    values = dict(parameters)
    nested: dict[str, dict[str, Any]] = defaultdict(dict)
    for key, value in changes.items():
        name, _, rest = key.replace("-", "_").partition(".")
        if name not in fields or (rest and not isinstance(values[name], Parameters)):
            known = ", ".join(setting.key for setting in list_settings(parameters, prefix))
            raise InputError(f"Unknown setting {prefix + key!r}. Choose from: {known or 'none'}.")
        if rest:
            nested[name][rest] = value
        else:
            values[name] = _from_text(value, fields[name]) if isinstance(value, str) else value
    for name, inner in nested.items():
        values[name] = override(values[name], inner, f"{prefix}{name}.")
    try:
        return type(parameters).model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        key = (prefix + "".join(map(str, first["loc"][:1]))).strip(".") or "Settings"
        raise InputError(f"{key}: {first['msg'].removeprefix('Value error, ')}.") from error


def _replace(base: Parameters, path: list[str], source: Parameters) -> Parameters:
    """Return `base` with one key set as in `source`. It is half-way there, so is not validated."""
    name, *rest = path
    value = getattr(source, name)
    registry = _registry(type(base).model_fields[name])
    if rest:
        value = _replace(getattr(base, name), rest, value)
    elif registry and isinstance(value, Parameters):
        value = registry[registry.name_of(value)]
    return base.model_copy(update={name: value})


def _is_list(field: FieldInfo) -> bool:
    return tuple in map(get_origin, (field.annotation, *get_args(field.annotation)))


def _registry(field: FieldInfo) -> Registry[Any] | None:
    inner = [
        mark for item in get_args(field.annotation) for mark in getattr(item, "__metadata__", ())
    ]
    return next((mark for mark in field.metadata + inner if isinstance(mark, Registry)), None)


def _choices(field: FieldInfo) -> tuple[str, ...]:
    if field.annotation is bool:
        return ("true", "false")
    if get_origin(field.annotation) is Literal:
        return tuple(map(str, get_args(field.annotation)))
    return () if _is_list(field) else tuple(_registry(field) or ())


def _bounds(field: FieldInfo) -> str:
    limits = {
        name: getattr(mark, name)
        for mark in field.metadata
        for name in ("gt", "ge", "lt", "le")
        if hasattr(mark, name)
    }
    low, high = limits.get("ge", limits.get("gt")), limits.get("le", limits.get("lt"))
    return "" if low is None or high is None else f"{low:g} to {high:g}"


def _as_text(value: Any, registry: Registry[Any] | None) -> str:
    if isinstance(value, tuple):
        return ",".join(_as_text(item, registry) for item in value)
    if isinstance(value, bool):
        return str(value).lower()
    if value is None:
        return ""
    return registry.name_of(value) if registry else str(value)


def _from_text(text: str, field: FieldInfo) -> Any:
    text, registry = text.strip(), _registry(field)
    if text.lower() in UNSET and type(None) in get_args(field.annotation):
        return None
    if _is_list(field):
        return tuple(item.strip() for item in text.split(",") if item.strip())
    if get_origin(field.annotation) is Literal:
        return {str(choice): choice for choice in get_args(field.annotation)}.get(text, text)
    return registry[text] if registry else text
