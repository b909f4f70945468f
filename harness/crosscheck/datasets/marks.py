"""Where quotation marks, separators and line ends stand, as one bit for each byte of delimited text.

The method is that of Langdale and Lemire (2019), "Parsing gigabytes of JSON per second".
"""

import numpy as np

from crosscheck.datasets.conversions import Vector

_WINDOW = 56  # bits that a word still holds after any shift within a byte


class Marks:
    def __init__(self, data: bytes, separator: str) -> None:
        self._data, self._separator = np.frombuffer(data, "u1"), separator
        self._found: Vector | None = None
        self._quotes = self._where('"' if b'"' in data else "")
        # A bit is set after an odd number of quotation marks: first within its word, then over all words.
        self._inside = self._quotes.copy()
        if self._quotes.any():
            for step in 1, 2, 4, 8, 16, 32:
                self._inside ^= self._inside << step
            self._inside[1:] ^= -np.bitwise_xor.accumulate(self._inside[:-1] >> 63)

    def is_quoted(self, place: int) -> bool:
        return bool(int(self._inside[place // 64]) >> place % 64 & 1)

    def has_stray_quote(self) -> bool:
        """Whether bare text touches a quotation mark. Arrow would read `"Severe" headache` without them."""
        if not self._quotes.any():
            return False
        beside = self._quotes << 1 | self._quotes >> 1
        beside[1:] |= self._quotes[:-1] >> 63
        beside[:-1] |= self._quotes[1:] << 63
        beside &= ~(self._inside | self._quotes | self._separators())
        for line_end in "\n\r":
            if not beside.any():
                break
            beside &= ~self._where(line_end)
        return bool(beside.any())

    def line_ends(self) -> Vector:
        """Those outside quotation marks."""
        words: Vector = self._where("\n") & ~self._inside
        places, found = np.flatnonzero(words != 0), [np.zeros(0, int)]
        words = words.take(places)
        while len(places):
            found.append(places * 64 + _lowest_bit(words))
            words &= words - 1
            places, words = places[words != 0], words[words != 0]
        return np.sort(np.concatenate(found), kind="stable")

    def next_separators(self, places: Vector, limits: Vector) -> Vector:
        """The first at or after each place, or else a place at or past its limit."""
        bits = self._separators().view("u1")
        words = np.ndarray(len(bits) - 7, "<i8", bits, strides=1)
        places, seeking = np.minimum(places, len(self._data)), np.arange(len(places))
        while len(seeking):
            start = places[seeking]
            window = words[start >> 3] >> (start & 7) | 1 << _WINDOW
            skipped = _lowest_bit(window)
            places[seeking] = start + skipped
            seeking = seeking[skipped == _WINDOW]
            seeking = seeking[places[seeking] < limits[seeking]]
        return places

    def _separators(self) -> Vector:
        if self._found is None:  # a cached_property would hold one lock for all threads
            self._found = self._where(self._separator) & ~self._inside
            whole, rest = divmod(len(self._data), 64)
            self._found[whole] |= np.uint64(2**64 - 2**rest)
        return self._found

    def _where(self, letter: str) -> Vector:
        words = np.zeros(len(self._data) // 64 + 2, "<u8")
        if letter:
            bits = np.packbits(self._data == ord(letter), bitorder="little")
            words.view("u1")[: len(bits)] = bits
        return words


def _lowest_bit(words: Vector) -> Vector:
    """Its place, which is its exponent as a double."""
    places: Vector = ((words & -words).astype(float).view(np.int64) >> 52) - 1023
    return places
