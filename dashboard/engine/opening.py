"""The state that an exhibit opens on, as data that a worker can read."""

from dataclasses import dataclass
from typing import Self

from dashboard.frame.markup import Settings
from dashboard.lessons import LESSONS
from dashboard.lessons.lesson import Lesson
from dashboard.session.files import kept_picture, restore_picture, take_own
from dashboard.session.messages import File, Own


@dataclass(frozen=True)
class Opening:
    lesson: str
    shown: tuple[str, ...]
    settings: Settings
    shelf: dict[str, File]
    """The pictures of a teacher's page."""
    model: File | None

    @classmethod
    def of(cls, state: Lesson) -> Self:
        shelf = {name: kept_picture(picture) for name, picture in getattr(state, "shelf", {}).items()}
        model = getattr(state, "own_model", None)
        return cls(state.slug, state.shown, state.settings, shelf, model and File(model.name, model.content))

    def state(self) -> Lesson:
        state = LESSONS[self.lesson](shown=self.shown)
        if self.shelf:
            state.shelf = {name: restore_picture(file) for name, file in self.shelf.items()}
        take_own(state, Own(model=self.model))
        state.restore(self.settings)
        return state.copy()
