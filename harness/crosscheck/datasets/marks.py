"""Where quotation marks, separators and line ends stand, as one bit for each byte of delimited text.

The method is that of Langdale and Lemire (2019), "Parsing gigabytes of JSON per second".
"""

import numpy as np

from crosscheck.datasets.conversions import Vector


class Marks:
    def __init__(self, data: bytes, separator: str) -> None:
        self._data, self._separator, self._found = data, separator, dict[str, Vector]()
        self.has_quotes = b'"' in data
        self._quotes = self._inside = self._where('"') if self.has_quotes else np.zeros(1, "<u8")
        if self.has_quotes:
            # A bit is set after an odd number of quotation marks: first within its word, then over all words.
            self._inside = self._quotes.copy()
            for step in 1, 2, 4, 8, 16, 32:
                self._inside ^= self._inside << step
            self._inside[1:] ^= -np.bitwise_xor.accumulate(self._inside[:-1] >> 63)

    def is_quoted(self, place: int) -> bool:
        return self.has_quotes and bool(int(self._inside[place // 64]) >> place % 64 & 1)

    def has_stray_quote(self) -> bool:
        """Whether bare text touches a quotation mark. Arrow would read `"Severe" headache` without them."""
        if not self.has_quotes:
            return False
        beside = self._quotes << 1 | self._quotes >> 1
        beside[1:] |= self._quotes[:-1] >> 63
        beside[:-1] |= self._quotes[1:] << 63
        beside &= ~(self._inside | self._quotes)
        beside[-1] &= np.uint64(2 ** (len(self._data) % 64) - 1)  # nothing follows the last byte
        for mark in self._separator + "\n\r":
            if not beside.any():
                break
            beside &= ~self._where(mark)
        return bool(beside.any())

    def boundaries(self, end: int) -> tuple[Vector, Vector]:
        """Where cells end, and which of those places end a line, as -1 and `end` do."""
        words = (self._where(self._separator) | self._where("\n") | self._where("\r")) & ~self._inside
        used = np.flatnonzero(words.view("u1") != 0)  # NumPy is slow to find a few among many
        bits = np.flatnonzero(np.unpackbits(words.view("u1").take(used), bitorder="little").view(bool))
        found = used.take(bits >> 3) << 3 | bits & 7
        found = found[: np.searchsorted(found, end)]
        ends_line = np.frombuffer(self._data, "u1").take(found) != ord(self._separator)
        return np.concatenate([[-1], found, [end]]), np.concatenate([[True], ends_line, [True]])

    def _where(self, letter: str) -> Vector:
        if letter not in self._found:
            self._found[letter] = words = np.zeros(len(self._data) // 64 + 1, "<u8")
            if ord(letter) in self._data:
                bits = np.packbits(np.frombuffer(self._data, "u1") == ord(letter), bitorder="little")
                words.view("u1")[: len(bits)] = bits
        return self._found[letter]
