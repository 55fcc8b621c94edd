"""Where the `rankweb` process starts."""

import atexit
import gc

from rankweb.cli import main


def start() -> None:
    # Imports make many objects and no garbage. Searching them, then and at exit, costs 0.3 s.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    main()


if __name__ == "__main__":
    start()
