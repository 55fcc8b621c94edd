"""Splitting lines of numbers into tokens with whole-array operations, for PrefLib and BLT."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inference.arrays import Flags, Ints
from inference.formats.text import damaged, quoted

NUMBER = ord("0")
NEWLINE = ord("\n")

_BYTES_AT_ONCE = 1 << 18
_MAX_DIGITS = 15


@dataclass(frozen=True)
class Tokens:
    """Whole lines of text. A token is a number, or any other character but a blank."""

    text: bytes
    first_line: int
    kinds: NDArray[np.uint8]
    """`NUMBER`, or the character itself."""
    at: Ints
    """The indices of the tokens that are numbers."""
    numbers: Ints

    def has(self, characters: str) -> Flags:
        """Flag the tokens that are one of `characters`, in which 0 stands for any number."""
        flags: Flags = self.kinds == ord(characters[0])
        for character in characters[1:]:
            flags |= self.kinds == ord(character)
        return flags

    def refuse(self, faulty: NDArray[np.integer], cause: str) -> None:
        """Raise an error for the line of the first of these tokens, if there is one."""
        if len(faulty):
            line = int(np.count_nonzero(self.kinds[: faulty[0]] == NEWLINE))
            text = self.text.split(b"\n")[line].decode(errors="replace")
            raise damaged(self.first_line + line, f"{quoted(text)} {cause}")

    def check_grammar(self, followers: dict[str, str], cause: str) -> None:
        """Refuse a token that is not among the `followers` of the token before it."""
        allowed = np.zeros(1 << 16, dtype=np.bool_)
        for before, afters in followers.items():
            allowed[[ord(before) << 8 | ord(after) for after in afters]] = True
        pairs = np.roll(self.kinds, 1).astype(np.uint16) << 8 | self.kinds
        self.refuse(np.flatnonzero(~allowed.take(pairs)), cause)


def tokenize(text: str, first_line: int) -> Iterator[Tokens]:
    """Yield the tokens of a few lines at a time, so that memory stays small."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BYTES_AT_ONCE) + 1 or len(text)
        piece = text[start:end].replace("\u00a0", " ").encode().removesuffix(b"\n") + b"\n"
        yield _tokens(piece, first_line)
        first_line += piece.count(b"\n")
        start = end


def _tokens(text: bytes, first_line: int) -> Tokens:
    characters = np.frombuffer(text, dtype=np.uint8)
    digits = characters - np.uint8(NUMBER)
    is_digit = digits < 10
    ignored = (characters == ord(" ")) | (characters == ord("\t"))
    ignored[1:] |= is_digit[1:] & is_digit[:-1]
    places = np.flatnonzero(~ignored)
    at = np.flatnonzero(is_digit.take(places))
    kinds = characters.take(places)
    kinds[at] = NUMBER
    cursor = places.take(at)
    numbers = digits.take(cursor).astype(np.int64)
    longer = np.flatnonzero(is_digit.take(cursor + 1))
    for digit in range(1, _MAX_DIGITS):
        if not len(longer):
            break
        here = cursor[longer] + digit
        numbers[longer] = numbers[longer] * 10 + digits[here]
        longer = longer[is_digit[here + 1]]
    tokens = Tokens(text, first_line, kinds, at, numbers)
    tokens.refuse(at[longer], "holds a number that is too large")
    return tokens
