"""Plain-text tables: `aligned` gives bare columns, and `with_header` titled ones."""

from collections.abc import Iterable, Sequence

from trueup.model.text import printable

Rows = Iterable[Sequence[object]]


def aligned(rows: Rows, widest: int | None = None) -> str:
    """Lay rows out in columns. A cell wider than `widest` is not cut, so an ARN can be copied."""
    cells = [["" if cell is None else printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    if widest is not None:
        widths = [min(width, widest) for width in widths]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def with_header(header: Sequence[str], rows: Rows, widest: int | None = None) -> str:
    return aligned([[name.upper() for name in header], *rows], widest)
