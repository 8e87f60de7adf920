"""A waiting line for work that only so many visitors can do at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import RLock


class Queue:
    """First come, first served, except that whoever fits into the room that is left need not wait."""

    def __init__(self, room: int) -> None:
        self._room = room
        self._tickets: list[Ticket] = []
        self._lock = RLock()

    @contextmanager
    def ticket(self, size: int = 1) -> Iterator[Ticket]:
        ticket = Ticket(self, size)
        with self._lock:
            self._tickets.append(ticket)
        try:
            yield ticket
        finally:
            with self._lock:
                self._tickets.remove(ticket)

    def place_of(self, ticket: Ticket) -> int:
        with self._lock:
            room = self._room - sum(each.size for each in self._tickets if each.admitted)
            for each in self._tickets:
                if not each.admitted and each.size <= room:
                    each.admitted, room = True, room - each.size
            return 0 if ticket.admitted else 1 + [each for each in self._tickets if not each.admitted].index(ticket)


@dataclass(eq=False)
class Ticket:
    queue: Queue
    size: int
    admitted: bool = False

    def place(self) -> int:
        """In the line, counted from 1; 0 once it is let in."""
        return self.queue.place_of(self)
