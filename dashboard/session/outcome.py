"""What some changes make of a state. They are tried on a copy, so that a refusal spoils nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

from param.parameterized import Comparator

from dashboard.frame.scene import Frame
from dashboard.lessons.lesson import Lesson
from dashboard.session.files import take_own
from dashboard.session.messages import Change
from dashboard.session.running import worded


@dataclass(frozen=True)
class Outcome:
    state: Lesson
    frame: Frame | None
    """None if the state cannot be shown."""
    problems: dict[str, str]


def attempt(state: Lesson, changes: Sequence[Change]) -> Outcome:
    """This changes `state`."""
    problems: dict[str, str] = {}
    frame: Frame | None
    try:
        for change in changes:
            if change.own:
                take_own(state, change.own)
            problems |= state.apply(change.settings)
        state.apply({})  # Python may have set values that clash
        frame = state.frame()
        frame.packed  # noqa: B018 (so that this too is done off the event loop)
    except Exception as error:
        frame, problems["state"] = None, worded(error)
    finally:
        state = state.handed_over()
    return Outcome(state, frame, problems)


def differences(values: dict[str, object], others: dict[str, object]) -> list[str]:
    return [
        name
        for name, value in values.items()
        if not (value is others[name] or Comparator.is_equal(value, others[name]))
    ]
