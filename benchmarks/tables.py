"""Write a table for datasets.py: `python tables.py a.csv long`.

`a` is the table. `b` has noise and planted differences, and in `all` every cell differs. Each is shuffled.
"""

import sys
from pathlib import Path

PLANTED = 100
# Rows, then columns of floats, integers, short texts, sentences and dates, beside a key of two columns.
SHAPES = {
    "long": (1_000_000, 8, 4, 4, 0, 2),
    "wide": (50_000, 150, 120, 100, 4, 24),
    "text": (600_000, 2, 1, 10, 5, 1),
    "wider": (24_000, 200, 350, 180, 6, 40),
    "notes": (450_000, 1, 3, 6, 8, 2),
    "comments": (750_000, 3, 2, 4, 4, 1),
    "reports": (350_000, 4, 2, 5, 9, 3),
    "small": (1000, 1, 1, 1, 1, 1),
    "huge": (20_000_000, 8, 4, 4, 0, 2),
}
WORDS = """the patient reported mild moderate severe pain after before dose, visit was not seen at home no
change since last week nausea headache fatigue resolved; ongoing Müller café 38.5°C "as planned" with and of
in on site"""
ROWS_AT_ONCE = 1_000_000


def table(rows, shape: str, side: str):
    """Each cell follows from its row's number, so that any order of rows gives the same table."""
    import polars as pl

    total, *counts = SHAPES[shape]
    shift, number = int(side == "all"), pl.col("row")

    def drawn(kinds: int, *seed: int) -> pl.Expr:
        return (number.hash(hash(seed) % 2**32) % kinds).cast(pl.Int64)

    def measurement(n: int) -> pl.Expr:
        noise = drawn(100, n, 1) * 1e-13 * (side != "a") + shift
        return (
            pl.when(drawn(50, n, 2) > 0)
            .then(drawn(10**9 + 7, n) / 9_999_991 + noise)
            .otherwise(shift or None)
        )

    def sentence(n: int) -> pl.Expr:
        words = pl.lit(pl.Series(WORDS.split()))
        chosen = [words.gather(drawn(len(WORDS.split()), n, place)) for place in range(15)]
        kept = [pl.when(drawn(13, n, 99) + 3 > place).then(word) for place, word in enumerate(chosen)]
        return pl.when(drawn(20, n, 98) > 0).then(
            pl.concat_str(kept, separator=" ", ignore_nulls=True) + "." * shift
        )

    kinds = [
        measurement,
        lambda n: drawn(1000, n) + shift,
        lambda n: pl.format("category {}", drawn(50, n) + shift),
        sentence,
        lambda n: (drawn(9000, n) + 10_957 + shift).cast(pl.Date),
    ]
    makers = [kind for kind, count in zip(kinds, counts, strict=True) for _ in range(count)]
    columns = [make(n) for n, make in enumerate(makers)]
    columns[counts[0]] += (number % (total // PLANTED) == 7).cast(pl.Int64) * (side == "b")
    return pl.DataFrame({"row": rows}).select(
        id="S-" + (number // 10).cast(pl.String).str.zfill(8),
        visit=number % 10,
        **{f"c{n}": column for n, column in enumerate(columns)},
    )


def write(path: Path, shape: str) -> None:
    """Parquet as pandas writes it, through pyarrow, and CSV with only the quotation marks that it needs."""
    import numpy as np
    from pyarrow.parquet import ParquetWriter

    rows = np.random.default_rng(list(path.stem.encode())).permutation(SHAPES[shape][0])
    parts = (table(rows[n : n + ROWS_AT_ONCE], shape, path.stem) for n in range(0, len(rows), ROWS_AT_ONCE))
    if path.suffix == ".csv":
        with path.open("wb") as stream:
            for n, part in enumerate(parts):
                part.write_csv(stream, include_header=not n)
        return
    with ParquetWriter(path, table(rows[:1], shape, path.stem).to_arrow().schema) as writer:
        for part in parts:
            writer.write_table(part.to_arrow())


if __name__ == "__main__":
    write(Path(sys.argv[1]), sys.argv[2])
