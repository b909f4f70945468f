"""The quotation marks of delimited text, as one bit for each byte (Langdale and Lemire, 2019)."""

import numpy as np

from crosscheck.datasets.conversions import Vector

_PIECE = 1 << 19  # bytes that fit the processor's cache


class Quotes:
    def __init__(self, data: bytes) -> None:
        self._data = np.frombuffer(data, "u1")
        self._marks = self._where('"')
        # A bit is set after an odd number of marks: first within its word, and then over those before.
        self._inside = self._marks.copy()
        for step in 1, 2, 4, 8, 16, 32:
            self._inside ^= self._inside << step
        self._inside[1:] ^= -np.bitwise_xor.accumulate(self._inside[:-1] >> 63)

    def enclose(self, place: int) -> bool:
        return bool(int(self._inside[place // 64]) >> place % 64 & 1)

    def has_stray(self, separator: str) -> bool:
        """Whether bare text touches a mark. Arrow would read `"Severe" headache` without its marks."""
        beside = self._marks << 1 | self._marks >> 1
        beside[1:] |= self._marks[:-1] >> 63
        beside[:-1] |= self._marks[1:] << 63
        beside[-1] &= np.uint64((1 << len(self._data) % 64) - 1)  # nothing stands past the end
        beside &= ~(self._inside | self._marks)
        for letter in f"{separator}\n\r":
            beside &= ~self._where(letter)
            if not beside.any():
                return False
        return True

    def _where(self, letter: str) -> Vector:
        words = np.zeros(len(self._data) // 64 + 1, "<u8")
        for start in range(0, len(self._data), _PIECE):
            bits = np.packbits(self._data[start : start + _PIECE] == ord(letter), bitorder="little")
            words.view("u1")[start // 8 :][: len(bits)] = bits
        return words
