"""A photo's sweep as slow work: it waits for the weights and for its turn."""

from collections.abc import Generator
from concurrent.futures import Future
from functools import cache

from core.base import InputError
from dashboard.lessons.lesson import Progress, Unavailable
from dashboard.lessons.queue import Queue
from data.trained import resnet
from data.trained.study import Study
from data.trained.sweep import Photo, bundled_photo

SWEEPS = Queue(4)
"""Visitors' photos that one process classifies at a time."""


class _Weights:
    """The one copy of the network that all visitors share, loaded in the background on first use."""

    def __init__(self) -> None:
        self.downloaded = 0.0
        self._loading: Future[resnet.ResNet] | None = None

    def loading(self) -> Future[resnet.ResNet]:
        if self._loading is None or (self._loading.done() and self._loading.exception()):
            self.downloaded = 0
            self._loading = resnet.in_background(lambda: resnet.load(lambda share: setattr(self, "downloaded", share)))
        return self._loading


_weights = _Weights()


class Classification:
    def __init__(self, photo: Photo) -> None:
        self.study = Study(photo)
        self.delay: str | None = None
        """What it is waiting for."""

    def steps(self) -> Generator[Progress]:
        if self.study.done:
            return
        network = yield from self._network()
        # However many visitors watch a bundled photo, its sweep is done only once, so it takes no place.
        with SWEEPS.ticket(0 if self.study.photo.bundled else 1) as ticket:
            while place := ticket.place():
                self.delay = f"Other photos are being classified. Yours is number {place} in the queue."
                yield Progress.WAITING
            self.delay = None
            for step, is_news in enumerate(self.study.run(network)):
                yield Progress.NEWS if is_news and (step % 2 or self.study.losses) else Progress.QUIET
        yield Progress.NEWS

    def _network(self) -> Generator[Progress, None, resnet.ResNet]:
        loading = _weights.loading()
        while not loading.done():
            share = f" {_weights.downloaded:.0%}" if _weights.downloaded else ""
            self.delay = f"Fetching the network's weights, 47 MB the first time…{share}"
            yield Progress.WAITING
        try:
            return loading.result()
        except InputError as error:
            self.delay = "Nothing can be classified without the network's weights."
            raise Unavailable(str(error)) from None


@cache
def bundled(name: str) -> Classification:
    return Classification(bundled_photo(name))
