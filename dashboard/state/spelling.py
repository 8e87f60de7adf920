"""Any ordinary parameter's values, as a link spells them."""

import json
import math
from collections.abc import Mapping
from functools import cache
from typing import Any

import param

from core.base import InputError

MOST_LISTED = 64
"""An integer with more values than this gets a slider."""
_YES, _NO = ("1", "true", "yes", "on"), ("0", "false", "no", "off")


@cache
def listed(parameter: param.Parameter) -> Mapping[Any, str]:
    """Its values with their labels, if it has only a few."""
    if isinstance(parameter, param.Boolean):
        return {False: "Off", True: "On"}
    if isinstance(parameter, param.Selector) and not isinstance(parameter, param.ListSelector):
        return {value: str(label) for label, value in parameter.get_range().items()}
    if isinstance(parameter, param.Integer) and parameter.bounds and None not in parameter.bounds:
        (low, high), (has_low, has_high) = parameter.bounds, parameter.inclusive_bounds
        values = range(low if has_low else low + 1, high + 1 if has_high else high)
        return {value: str(value) for value in values} if len(values) <= MOST_LISTED else {}
    return {}


def spell(parameter: param.Parameter, value: object) -> str:
    """
    >>> spell(param.Boolean(), True), spell(param.Number(), 2.0), spell(param.Range(), (0, 0.5))
    ('1', '2', '[0, 0.5]')
    """
    if isinstance(value, bool):
        return str(int(value))
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    if isinstance(value, str | int):
        return str(value)
    labels = listed(parameter)
    return labels[value] if labels else json.dumps(parameter.serialize(value))


def read(parameter: param.Parameter, text: str) -> object:
    """The value that `text` spells. The parameter itself may still refuse it."""
    if isinstance(parameter, param.String | param.Color):
        return text
    tidy = text.strip().replace("−", "-").removeprefix("+")
    if isinstance(parameter, param.Boolean) and tidy.lower() in (*_YES, *_NO):
        return tidy.lower() in _YES
    if values := {spell(parameter, value): value for value in listed(parameter)}:
        for spelling in (text, tidy, tidy.lower()):
            if spelling in values:
                return values[spelling]
        raise NotListed
    try:
        if isinstance(parameter, param.Integer):
            return int(tidy)
        if isinstance(parameter, param.Number) and not isinstance(parameter, param.Date | param.CalendarDate):
            if math.isfinite(number := float(tidy)):
                return number
            raise ValueError
        return parameter.deserialize(json.loads(text))
    except ValueError, TypeError, RecursionError:
        raise InputError(f"Give a value like {spell(parameter, parameter.default)}.") from None


class NotListed(InputError):
    """The text spells none of the `listed` values."""
