"""How a long sampler lets its caller save its state, and goes on from a saved one."""

from collections.abc import Callable, Mapping
from typing import Any

from numpy.typing import NDArray

State = Mapping[str, NDArray[Any]]


class Checkpoints:
    """Saves nothing. A subclass keeps states somewhere that outlives the process.

    A computation that goes on from a state gives the same result as an unbroken one.
    """

    def restore(self) -> State | None:
        """Return the state that this same computation last saved, if there is one."""
        return None

    def offer(self, state: Callable[[], State]) -> None:
        """Called often, from the starting thread, at points from which the work could go on.

        `state` is called only if it is time to save, and returns plain numeric arrays.
        """
