"""CSV files, as people and spreadsheets save them."""

import csv
import math
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError


class Row(NamedTuple):
    place: str  # the file and the line, for messages
    cells: dict[str, str]  # by the column's name in lower case

    def number(self, column: str, most: float = math.inf) -> float:
        """From 0 to `most`. A decimal comma is taken too."""
        try:
            value = float(self.cells[column].replace(",", "."))
        except ValueError:
            value = math.nan
        if not (math.isfinite(value) and 0 <= value <= most):
            wanted = "a fraction of the image, 0 to 1" if most == 1 else "a number from 0 up"
            raise InputError(f"{self.place}: {column} is {self.cells[column]!r}. Give {wanted}.")
        return value


def read_table(path: Path, *columns: str) -> list[Row]:
    """The rows under the first line that names all the columns."""
    remedy = f"Save it as UTF-8 CSV with the columns {', '.join(columns)}."
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
        for delimiter in ",;\t":
            table = [
                [cell.strip() for cell in row]
                for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
            ]
            for start, row in enumerate(table, 1):
                if {*columns} <= {*(header := [cell.lower() for cell in row])}:
                    return [
                        _row(f"{path}, line {line}", header, cells)
                        for line, cells in enumerate(table[start:], start + 1)
                        if any(cells)
                    ]
    except (UnicodeError, csv.Error) as error:
        raise InputError(f"{path} can't be read: {error}. {remedy}") from error
    raise InputError(f"{path} has no header with the columns that are needed. {remedy}")


def _row(place: str, header: list[str], cells: list[str]) -> Row:
    if any(cells[len(header) :]):
        raise InputError(f"{place} has more cells than the header. Quote a cell with a comma.")
    return Row(place, dict(zip(header, cells + [""] * len(header), strict=False)))
