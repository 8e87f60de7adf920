"""Keeps a lesson's state, its last good frame and one browser in step."""

import asyncio
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from itertools import islice

from core.pause import pause
from dashboard.frame.markup import Settings
from dashboard.frame.scene import Frame
from dashboard.lessons.lesson import WAIT_SECONDS, Lesson, Progress, Work
from dashboard.questions import practice_set
from dashboard.session.messages import (
    Change,
    Delta,
    Foresee,
    Foreseen,
    Hello,
    Offer,
    Piece,
    Posed,
    Practise,
    Request,
    Shown,
)
from dashboard.session.outcome import Outcome, attempt, differences
from dashboard.session.running import Rank, Run, Send, Tasks, directly, worded
from dashboard.session.uploads import Read, Upload, read_by

PATIENCE_SECONDS = 0.25
"""A frame that takes longer is dropped once the visitor has moved on. Quicker ones keep a held key responsive."""
MOST_FORESEEN = 8
FORESIGHT_SECONDS = 0.3
"""A frame that is not made ahead within this time is too slow, or the process too busy."""


class Session:
    def __init__(self, lesson: Lesson, send: Send, run: Run = directly, read: Read | None = None) -> None:
        self.lesson, self.tasks = lesson, Tasks()
        self._send, self._run, self._read = send, run, read or read_by(run)
        opening = attempt(lesson.copy(), [])
        self.drawn = opening.state if opening.frame else lesson.default.showing(lesson.shown)
        """The state that `frame` shows."""
        self.frame = opening.frame or self.drawn.frame()
        self._held: Mapping[str, str] = {}  # the parts that the browser has
        self._waiting: list[Change] = []
        self._problems: dict[str, str] = {}  # those not told yet
        self._news = False
        self._work: Work | None = None
        self._upload: Upload | None = None
        self._wake_soon: Callable[[], object] | None = None  # set while a browser is there
        self._take(opening, lesson.values())
        lesson.param.watch(self._changed_in_python, list(lesson.values()))

    def receive(self, message: Request) -> None:
        """Call it on the event loop."""
        match message:
            case Hello(changes):
                loop = asyncio.get_running_loop()
                self._wake_soon = partial(loop.call_soon_threadsafe, self._wake, context=copy_context())
                self._held = {}
                self._ask(changes)
            case Change():
                self._ask([message])
            case Foresee(options):
                self.tasks.start("foresee", self._foresee(options))
            case Practise(seed):
                self.tasks.start("practise", self._pose(seed))
            case Offer():
                self._upload = Upload(message, self._send, self._read)
                self.tasks.start("upload", self._upload.read_for(self.lesson))
            case Piece() if self._upload:
                self._upload.add(message)

    def close(self) -> None:
        """The visitor has left."""
        self.tasks.stop_all()
        self._wake_soon, self._work, self._waiting = None, None, []

    def _ask(self, changes: Sequence[Change]) -> None:
        self.tasks.stop("foresee")
        self._waiting += changes
        self._wake()

    def _wake(self) -> None:
        if not self.tasks.running("answer"):
            self.tasks.start("answer", self._answer())

    def _changed_in_python(self, *_: object) -> None:
        if self._wake_soon:
            self._wake_soon()
        elif self._behind():
            self._take(attempt(self.lesson.copy(), []), self.lesson.values())
            self._show()

    def _behind(self) -> bool:
        return bool(differences(self.lesson.values(), self.drawn.values()))

    async def _answer(self) -> None:
        """Changes that have piled up are drawn once. If that fails, each is tried alone, to drop only the bad one."""
        one_by_one = False
        while (changed := bool(self._waiting) or self._behind()) or self._news:
            batch, before, self._news = self._waiting[: 1 if one_by_one else None], self.lesson.values(), False
            outcome = await self._attempt(batch)
            if outcome is None or (outcome.frame is None and len(batch) > 1):
                one_by_one = outcome is not None
                continue
            del self._waiting[: len(batch)]
            self._take(outcome, before)
            self._show(batch, refused=outcome.frame is None)
            if changed:
                self._keep_working()

    async def _attempt(self, batch: list[Change]) -> Outcome | None:
        """None if the visitor moved on first."""
        known, asked = len(self._waiting), {name for change in batch for name in change.settings}
        task = asyncio.ensure_future(self._run(Rank.ANSWER, partial(attempt, self.lesson.copy(), batch)))
        try:
            while not (await asyncio.wait([task], timeout=PATIENCE_SECONDS))[0]:
                if any(asked.intersection(later.settings) for later in self._waiting[known:]):
                    return None
            return task.result()
        finally:
            task.cancel()

    def _take(self, outcome: Outcome, before: dict[str, object]) -> None:
        """Bring the lesson to the last good state, but for what Python has set in it since `before`."""
        self._problems |= outcome.problems
        if outcome.frame:
            self.drawn, self.frame = outcome.state, outcome.frame
        now, good = self.lesson.values(), self.drawn.values()
        newer = differences(now, before)
        self.lesson.param.update({name: good[name] for name in differences(now, good) if name not in newer})

    def _show(self, answered: Sequence[Change] = (), refused: bool = False) -> None:
        ids, foreseen = tuple(change.id for change in answered), any(change.foreseen for change in answered)
        shown = Shown(self._delta(self.frame), ids, self._problems, refused, foreseen)
        self._held = self.frame.packed.parts
        if self._wake_soon:
            self._problems = {}
        self._send(shown)

    def _delta(self, frame: Frame) -> Delta:
        root, parts = frame.packed
        return Delta(root, {name: "" if name in self._held else text for name, text in parts.items()})

    def _keep_working(self) -> None:
        if (work := self.drawn.work()) is not self._work:
            self._work = work
            self.tasks.stop("work")
            if work:
                self.tasks.start("work", self._do(work))

    async def _do(self, work: Work) -> None:
        """Work that is stopped gives up what it holds at once, such as its place in a queue."""
        steps = work.steps()
        try:
            while progress := await self._run(Rank.BACKGROUND, partial(_step, steps)):
                if progress is not Progress.QUIET:
                    self._announce()
                if progress is Progress.WAITING:
                    await asyncio.sleep(WAIT_SECONDS)
        except Exception as error:
            self._problems["work"], self._work = worded(error), None  # the next change tries again
            self._announce()
        finally:
            with suppress(ValueError):  # it is in the middle of a step, and `_step` will close it
                steps.close()

    def _announce(self) -> None:
        self._news = True
        self._wake()

    async def _pose(self, seed: int) -> None:
        self._send(Posed(seed, await self._run(Rank.ANSWER, partial(practice_set, type(self.lesson), seed))))

    async def _foresee(self, options: dict[str, Settings]) -> None:
        with suppress(TimeoutError):
            for option, settings in islice(options.items(), MOST_FORESEEN):
                drawn, change = self.drawn, Change(option, settings)
                async with asyncio.timeout(FORESIGHT_SECONDS):
                    outcome = await self._run(Rank.AHEAD, partial(attempt, drawn.copy(), [change]))
                if drawn is not self.drawn:
                    return
                if outcome.frame and not outcome.problems:
                    self._send(Foreseen(option, self._delta(outcome.frame)))


def _step(steps: Generator[Progress]) -> Progress | None:
    progress = next(steps, None)
    try:
        pause()
    except BaseException:  # nobody waits for it any more
        steps.close()
        raise
    return progress
