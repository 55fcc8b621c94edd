"""The errors whose messages are written for users."""


class InputError(ValueError):
    """The input cannot be used. The message names the cause and, where it can, the remedy."""


class TooBigError(InputError):
    """The work needs more time or memory than it is allowed."""
