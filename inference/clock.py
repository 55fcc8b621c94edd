"""A clock that leaves compilation out, for reported times and for time limits."""

import threading
import time


class PausableClock:
    """Wall seconds. It stands still while any thread has paused it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pauses = 0
        self._since = 0.0
        self._lost = 0.0

    def pause(self) -> None:
        with self._lock:
            if not self._pauses:
                self._since = time.perf_counter()
            self._pauses += 1

    def resume(self) -> None:
        with self._lock:
            self._pauses -= 1
            if not self._pauses:
                self._lost += time.perf_counter() - self._since

    def __call__(self) -> float:
        with self._lock:
            return (self._since if self._pauses else time.perf_counter()) - self._lost


clock = PausableClock()
