"""Short tables and figures, for a terminal and for a notebook."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import TypeVar

from ._arrays import FilePath
from ._native import Figure

Cell = TypeVar("Cell")

MOST_ROWS = 20
MOST_COLUMNS = 12


def saved(figure: Figure, path: FilePath | None) -> Figure:
    if path is not None:
        figure.save(path)
    return figure


def kept_rows(count: int, lines_each: int = 1) -> list[int | None]:
    """All of a few rows, or else the first and the last, with None between."""
    if count <= MOST_ROWS:
        return list(range(count))
    end = 5 if lines_each == 1 else 3
    return [*range(end), None, *range(count - end, count)]


def abridged(cells: Sequence[Cell]) -> list[Cell | str]:
    return ["..." if k is None else cells[k] for k in kept_rows(len(cells))]


def shortened(columns: Mapping[str, Sequence[object]]) -> dict[str, list[object]]:
    return {name: abridged(cells) for name, cells in columns.items()}


def as_text(title: str, columns: Mapping[str, Sequence[object]], footer: str = "") -> str:
    rows = _cells(columns)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(cell.rjust(width) for cell, width in zip(row, widths, strict=True)) for row in rows]
    return "\n".join([title, *lines, footer]).rstrip()


def as_html(title: str, columns: Mapping[str, Sequence[object]], footer: str = "") -> str:
    def row(tag: str, cells: list[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    header, *body = _cells(columns)
    table = f"<table><thead>{row('th', header)}</thead><tbody>{''.join(row('td', r) for r in body)}</tbody></table>"
    return f"<p>{escape(title)}</p>{table}" + "".join(f"<p>{escape(line)}</p>" for line in footer.splitlines())


def _cells(columns: Mapping[str, Sequence[object]]) -> list[list[str]]:
    shown = [[name, *map(_spelled, values)] for name, values in list(columns.items())[:MOST_COLUMNS]]
    if len(columns) > MOST_COLUMNS:
        shown.append(["..."] * len(shown[0]))
    return [list(row) for row in zip(*shown, strict=True)]


def _spelled(value: object) -> str:
    if value is None:
        return ""
    return f"{value:.6g}" if isinstance(value, float) else str(value)
