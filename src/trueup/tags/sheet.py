"""`read_sheet` reads tag values from a CSV, in any of the ways that a spreadsheet saves one."""

import csv
import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from trueup.model.errors import TrueupError
from trueup.model.estate.tags import TagProblem, check_tag, plain_arn
from trueup.model.text import join_truncated

MAX_BYTES = 200_000_000
_MOST_TITLE_ROWS = 50
# What a row is about. Of several such columns, the one that comes first here is used.
_SUBJECTS = {
    **dict.fromkeys(
        ("arn", "resourcearn", "resource", "resourceid", "id", "identifier"), "resource"
    ),
    "workspace": "workspace",
    **dict.fromkeys(("account", "accountid", "awsaccountid"), "account"),
}
_DESCRIPTIVE = {
    *("region", "resourcetype", "address", "accountname"),
    *("note", "notes", "comment", "comments", "remarks"),
}
_NO_VALUE = {"", "-", "(not tagged)"}  # the last two are how AWS's Tag Editor exports one
_SPOILED = re.compile(r"\d([.,]\d+)?E\+\d+|#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!)")
_TOTAL = re.compile(r"(?i)(grand |sub-? ?)?totals?( \(.*\))?:?|sum:?")
_SUM = re.compile(r"[-$€£]?[\d.,' ]+( ?\S+)?|-")
_ODD_SPACES = re.compile("[\u00a0\u2000-\u200a\u202f]")
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u2060\ufeff]")

Row = tuple[int, list[str]]


@dataclass(frozen=True, slots=True)
class Sheet:
    about: str  # resource, workspace or account
    values: dict[str, dict[str, str]]  # by ARN, id, workspace or account
    unused: tuple[str, ...] = ()  # the headings of columns that are neither the subject nor a tag

    @property
    def note(self) -> str:
        """For a sheet with unused columns."""
        return (
            f"These columns are not used: {join_truncated(self.unused, 10)}. To write one as a "
            f"tag, give each tag's column a heading like `tag:{self.unused[0]}`."
        )


def read_sheet(file: Path) -> Sheet:
    """One column names the subject. Each other is a tag key, unless two are `key` and `value`."""
    header, rows = _table(file)
    names = [_plain(cell) for cell in header]
    subject = next(name for name in _SUBJECTS if name in names)
    keys = _key_columns(header)
    is_one_tag_a_row = "key" in names and "value" in names
    used = {names.index("key"), names.index("value")} if is_one_tag_a_row else set(keys)
    used.add(names.index(subject))
    unused = tuple(cell for column, cell in enumerate(header) if cell and column not in used)
    sheet = Sheet(_SUBJECTS[subject], {}, unused)
    spellings: dict[str, str] = {}
    for line, cells in rows:
        if cells == header or _is_total(cells):
            continue
        try:
            if any(cells[len(header) :]):
                raise ValueError("more cells than the header has; put quotes round the value")
            cells += [""] * (len(header) - len(cells))
            if is_one_tag_a_row:
                pairs = [(cells[names.index("key")], cells[names.index("value")])]
            else:
                pairs = [(key, cells[column]) for column, key in keys.items()]
            for key, value in pairs:
                if value not in _NO_VALUE:
                    key = spellings.setdefault(key.casefold(), key)
                    _add(sheet, cells[names.index(subject)], key, value)
        except (ValueError, TagProblem) as error:
            raise TrueupError(f"{file}:{line}: {error}") from None
    if not sheet.values:
        hint = f". {sheet.note}" if unused else ""
        raise TrueupError(f"{file}: no row gives a tag a value; add a column for each key{hint}")
    return sheet


def _is_total(cells: list[str]) -> bool:
    """Whether a spreadsheet added the row to sum up the others: a label, and then only numbers."""
    label, *rest = filter(None, cells)
    return bool(_TOTAL.fullmatch(label)) and all(map(_SUM.fullmatch, rest))


def _tidied(cell: str) -> str:
    """Text that is pasted from a web page has spaces that do not break, or have no width."""
    spaced = _ODD_SPACES.sub(" ", _INVISIBLE.sub("", cell))
    return re.sub(r'^="(.*)"$', r"\1", spaced.strip())


def _add(sheet: Sheet, subject: str, key: str, value: str) -> None:
    check_tag(key, value)
    if not subject:
        raise ValueError(f"the row has a value for {key!r} but names no {sheet.about}")
    for cell in (subject, value):
        if _SPOILED.fullmatch(cell):
            raise ValueError(f"the spreadsheet turned a cell into {cell!r}; format it as text")
    if sheet.about == "account":
        digits = re.sub(r"[\s,.'-]", "", re.sub(r"[.,]00?$", "", subject))
        if not re.fullmatch(r"[0-9]{9,12}", digits):
            raise ValueError(f"{subject!r} is not an account id")
        subject = digits.zfill(12)  # a spreadsheet drops leading zeros
    earlier = sheet.values.setdefault(plain_arn(subject), {}).setdefault(key, value)
    if earlier != value:
        raise ValueError(
            f"{subject} is given both {earlier!r} and {value!r} for {key!r}; keep one of them"
        )


def _key_columns(header: list[str]) -> dict[int, str]:
    marked = {
        column: found[1]
        for column, cell in enumerate(header)
        if (found := re.fullmatch(r"tags?:\s*(.+)", cell, re.IGNORECASE))
    }
    return marked or {
        column: cell
        for column, cell in enumerate(header)
        if cell and _plain(cell) not in _SUBJECTS and _plain(cell) not in _DESCRIPTIVE
    }


def _table(file: Path) -> tuple[list[str], Iterator[Row]]:
    text = read_text(file)
    for separator in ",;\t|":
        rows = _rows(file, text, separator)
        for _, (_, cells) in zip(range(_MOST_TITLE_ROWS), rows, strict=False):
            if sum(map(bool, cells)) > 1 and any(_plain(cell) in _SUBJECTS for cell in cells):
                return cells, rows
    raise TrueupError(
        f"{file}: no header row; it needs a column named arn, id, workspace or account, "
        "and one for each tag key"
    )


def read_text(file: Path) -> str:
    with file.open("rb") as opened:
        data = opened.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise TrueupError(f"{file}: larger than {MAX_BYTES:,} bytes")
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise TrueupError(
            f"{file}: not UTF-8 text; in a spreadsheet, save it as CSV UTF-8"
        ) from None


def _rows(file: Path, text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            cells = [_tidied(cell) for cell in cells]
            if any(cells) and not cells[0].startswith("# "):
                yield reader.line_num, cells
    except csv.Error as error:
        raise TrueupError(f"{file}:{reader.line_num}: {error}") from None


def _plain(cell: str) -> str:
    return re.sub(r"[\s_-]", "", cell.lower()).replace("tagkey", "key").replace("tagvalue", "value")
