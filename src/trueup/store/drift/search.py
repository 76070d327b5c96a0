"""Word search: `words_of` is stored with a finding, and `terms_in` parses what was typed."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, TextClause, and_, literal, text

from trueup.model.drift.finding import Finding

NOBODY = "nobody"
_WORD = re.compile(r"[^\W_]{1,64}")
_WHOLE_END = re.compile(r"([^\w-]|_)\d*$")  # `web_12` is not the start of `web_120`
_MOST_WORDS = 200
_MOST_TERMS = 20


class Term(NamedTuple):
    """What was typed between two spaces. Its words must stand side by side."""

    words: Sequence[str]
    is_prefix: bool  # the last word may be just the start of one

    @property
    def pattern(self) -> str:
        return " " + " ".join(self.words) + ("" if self.is_prefix else " ")


def terms_in(typed: str) -> list[Term]:
    """Text with no letter or digit is one term that nothing has."""
    terms = [
        Term(words, not _WHOLE_END.search(part))
        for part in typed.split()[:_MOST_TERMS]
        if (words := _words_in(part))
    ]
    return [Term(["0" * 65], False)] if typed.strip() and not terms else terms


def words_of(finding: Finding) -> str:
    """The words by which a search finds it, taken from its masked text only."""
    named = (finding.address, finding.resource_type, finding.resource_id, finding.workspace)
    actor = finding.actor.name if finding.actor else None
    placed = (finding.location, finding.account, finding.region, finding.arn)
    stacked = (finding.construct, finding.root_stack, finding.stack_set)
    said = (finding.id, *named, *placed, *stacked, finding.owner or NOBODY, actor, finding.summary)
    return " ".join(_words_in(" ".join(map(str, filter(None, said))))[:_MOST_WORDS])


def owner_key(owner: str | None) -> str:
    """One name for one team: the tag `Payments` and the code owner `@acme/payments` are alike."""
    return re.sub(r"^@(.*/)?(?=.)", "", (owner or NOBODY).strip().casefold())


def follow(
    connection: Connection,
    before: Mapping[str, Mapping[Any, Any]],
    after: Iterable[Mapping[str, Any]],
) -> None:
    """Bring SQLite's index up to date with saved findings. PostgreSQL keeps its own."""
    if connection.dialect.name != "sqlite":
        return
    changed = sorted(  # FTS5 writes out its buffer whenever a row's number goes down
        (_number(row["id"]), row["id"], row["words"])
        for row in after
        if row["id"] not in before or before[row["id"]]["words"] != row["words"]
    )
    if changed:
        put = "INSERT OR REPLACE INTO finding_words (rowid, id, words) VALUES (?, ?, ?)"
        connection.exec_driver_sql(put, changed)


def has_terms(finding: Finding, terms: Sequence[Term]) -> bool:
    """What `holds` tests, on a finding in memory."""
    spaced = f" {words_of(finding)} "
    return all(term.pattern in spaced for term in terms)


def holds(column: ColumnElement[str], terms: Sequence[Term]) -> ColumnElement[bool]:
    spaced = literal(" ") + column + literal(" ")
    return and_(*(spaced.contains(term.pattern) for term in terms))


def indexed(connection: Connection, terms: Sequence[Term]) -> TextClause:
    """The rows of the findings table that have every word, in any order, by way of the index."""
    whole = [word for term in terms for word in (term.words[:-1] if term.is_prefix else term.words)]
    starts = [term.words[-1] for term in terms if term.is_prefix]
    if connection.dialect.name == "sqlite":
        matches = "findings.id IN (SELECT id FROM finding_words WHERE words MATCH :words)"
        query = " ".join([*(f'"{word}"' for word in whole), *(f'"{word}"*' for word in starts)])
    else:
        matches = "array_to_tsvector(string_to_array(words, ' ')) @@ CAST(:words AS tsquery)"
        query = " & ".join([*(f"'{word}'" for word in whole), *(f"'{word}':*" for word in starts)])
    return text(matches).bindparams(words=query)


def _words_in(phrase: str) -> list[str]:
    return _WORD.findall(phrase.casefold())


def _number(finding_id: str) -> int:
    return int.from_bytes(hashlib.blake2b(finding_id.encode(), digest_size=8).digest()) >> 1
