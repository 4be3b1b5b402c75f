"""Checks a request against an official SDK's own types."""

import collections.abc
import types
import typing

import typing_extensions


def conforms(value, kind):
    """Stricter than pydantic on a TypedDict: an unknown key doesn't conform."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (typing.Union, types.UnionType):
        return any(conforms(value, option) for option in arguments)
    if origin in (typing.Required, typing.NotRequired, typing.Annotated):
        return conforms(value, arguments[0])
    if origin is typing.Literal:
        return value in arguments
    if origin in (list, collections.abc.Iterable, collections.abc.Sequence):
        return isinstance(value, list) and all(conforms(item, arguments[0]) for item in value)
    if typing_extensions.is_typeddict(kind):
        fields = typing.get_type_hints(kind, include_extras=True)
        required = {
            name for name, hint in fields.items() if typing.get_origin(hint) is typing.Required
        }
        known = isinstance(value, dict) and required <= value.keys() <= fields.keys()
        return known and all(conforms(item, fields[name]) for name, item in value.items())
    plain = int | float if kind is float else origin or kind
    return isinstance(plain, type | types.UnionType) and isinstance(value, plain)
