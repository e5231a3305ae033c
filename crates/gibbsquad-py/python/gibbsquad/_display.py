"""Short tables for a terminal and for a notebook."""

from collections.abc import Mapping, Sequence
from html import escape

MOST_ROWS = 20
MOST_COLUMNS = 12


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
    shown = [[name, *_ends(values)] for name, values in list(columns.items())[:MOST_COLUMNS]]
    if len(columns) > MOST_COLUMNS:
        shown.append(["..."] * len(shown[0]))
    return [list(row) for row in zip(*shown, strict=True)]


def _ends(values: Sequence[object]) -> list[str]:
    kept = values if len(values) <= MOST_ROWS else [*values[:5], "...", *values[-5:]]
    return ["" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value) for value in kept]
