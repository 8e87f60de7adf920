"""What all state has: settings that can be given as text, and a way to settle clashes between them."""

from collections.abc import Mapping
from copy import copy
from functools import cache
from typing import Any

import param

from core.base import InputError
from dashboard.state.spelling import NotListed, listed, read, spell

OWN = "own"
"""The value of a setting that shows the visitor's own file, which no link can carry."""


def adapted(parameter: param.Parameter, **changes: object) -> param.Parameter:
    """A state's parameter with another default or range, for one lesson."""
    changed = copy(parameter)
    for name, value in changes.items():
        setattr(changed, name, value)
    return changed


def fixed(parameter: param.Parameter) -> param.Parameter:
    """A state's parameter that is no setting in one lesson."""
    return adapted(parameter, precedence=-1)


class State(param.Parameterized):  # type: ignore[misc]
    """Every parameter is a setting, unless its precedence is negative."""

    @classmethod
    @cache
    def declared(cls) -> dict[str, param.Parameter]:
        """The settings."""
        parameters = cls.param.objects(instance=False).items()
        return {name: each for name, each in parameters if name != "name" and (each.precedence or 0) >= 0}

    @property
    def settings(self) -> dict[str, str]:
        return {name: spell(parameter, getattr(self, name)) for name, parameter in self.declared().items()}

    def values(self) -> dict[str, Any]:
        """Of every parameter, settings or not."""
        return {name: getattr(self, name) for name in type(self).param if name != "name"}

    def choices(self, name: str) -> dict[Any, str]:
        """The values that a setting can take beside the others, with their labels. Empty if it has too many."""
        return dict(listed(self.declared()[name]))

    def understood(self, name: str, text: str) -> str:
        """A setting's text in its usual form, or an `InputError`."""
        return text

    def value_of(self, name: str, text: str) -> object:
        return read(self.declared()[name], text)

    def implied(self, changes: Mapping[str, str]) -> dict[str, str]:
        """These changes, and any others that come with them."""
        return dict(changes)

    def apply(self, changes: Mapping[str, str]) -> dict[str, str]:
        """Take the settings that can be taken, and say what is wrong with each of the others."""
        declared, before, changes = self.declared(), self.values(), self.implied(changes)
        problems = {name: f"This lesson has no setting “{name[:40]}”." for name in changes if name not in declared}
        faults: dict[str, ValueError] = {}
        with param.parameterized.batch_call_watchers(self):
            for name in (name for name in declared if name in changes):
                try:
                    setattr(self, name, self.value_of(name, self.understood(name, changes[name])))
                except ValueError as error:
                    faults[name] = error
            for name in declared:
                if name in changes and not self._possible(name):
                    faults[name] = NotListed()
                    setattr(self, name, before[name])
                self._settle(name)
        for name, fault in faults.items():
            advice = self.advice(name, changes[name]) if isinstance(fault, NotListed) else _worded(fault)
            problems[name] = f"{name} cannot be “{changes[name][:40]}”. {advice}"
        return problems

    def restore(self, settings: Mapping[str, str]) -> None:
        """Take settings that are each known to be good, and settle any clash between them."""
        now = self.settings
        self.param.update({name: self.value_of(name, text) for name, text in settings.items() if text != now[name]})
        for name in self.declared():
            self._settle(name)

    def _possible(self, name: str) -> bool:
        choices = self.choices(name)
        return not choices or getattr(self, name) in choices

    def _settle(self, name: str) -> None:
        """A number that the other settings rule out moves to the nearest, the larger of two. Others take the first."""
        if not self._possible(name):
            value, choices = getattr(self, name), list(self.choices(name))
            numbers = [choice for choice in choices if isinstance(choice, int) and isinstance(value, int)]
            setattr(self, name, min(numbers, key=lambda n: (abs(n - value), -n), default=choices[0]))

    def advice(self, name: str, text: str) -> str:
        """For a text that is none of a setting's choices."""
        if text == OWN and OWN in listed(self.declared()[name]):
            return "A link cannot carry someone's own picture: ask its sender for the snapshot."
        values = [spell(self.declared()[name], value) for value in self.choices(name)]
        return f"Choose from {', '.join(values if len(values) < 14 else [*values[:2], '…', values[-1]])}."


def _worded(error: ValueError) -> str:
    """Param's own messages begin with the parameter's type and full name."""
    return str(error) if isinstance(error, InputError) else "It" + str(error).split("'", 2)[-1][:200]
