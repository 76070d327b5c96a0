"""`FindingFilter` says which findings are wanted. Every front builds one for `browse`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, or_

from trueup.model.clock import now
from trueup.model.drift.finding import Category, Finding, Kind, Severity, Status
from trueup.model.patterns import fits_glob
from trueup.store.drift import search
from trueup.store.drift.activity import ActivityFilter, like
from trueup.store.drift.tallies import TallyKey

UNRESOLVED = tuple(status for status in Status if status is not Status.RESOLVED)


@dataclass(frozen=True, slots=True, kw_only=True)
class FindingFilter:
    """A finding must pass every field. A field at its default lets all pass."""

    statuses: tuple[Status, ...] = ()
    kinds: tuple[Kind, ...] = ()
    drift_only: bool = False  # leave out unapplied code
    severity: Severity | None = None
    lowest_severity: Severity = Severity.LOW
    highest_severity: Severity = Severity.CRITICAL
    category: Category | None = None
    workspace: str | None = None
    account: str | None = None
    owner: str | None = None  # in any letter case, or `nobody`
    types: tuple[str, ...] = ()  # `*` stands for any text
    overdue: bool = False
    text: str = ""  # words to search for
    since: datetime | None = None  # it was changed then or later
    actor: str | None = None  # with `since`, both must hold for one change

    @property
    def activity(self) -> ActivityFilter | None:
        return ActivityFilter(self.since, self.actor) if self.since or self.actor else None

    def matches(self, finding: Finding) -> bool:
        """All but `activity`, which only the store can test."""
        is_overdue = finding.status is Status.OPEN and finding.due and finding.due <= now()
        if self.overdue and not is_overdue:
            return False
        own = {"workspace": finding.workspace, "account": finding.account}
        own["owner"] = search.owner_key(finding.owner)
        if not self._exact().items() <= own.items():
            return False
        if self.types and not fits_glob(self.types, finding.resource_type):
            return False
        if self.text and not search.has_terms(finding, search.terms_in(self.text)):
            return False
        return self._matches_grade(finding)

    def conditions(self, columns: Any) -> Iterator[ColumnElement[bool]]:
        """The whole filter, as SQL on the columns of the findings table."""
        if self.statuses:
            yield columns.status.in_(self.statuses)
        if self.kinds:
            yield columns.kind.in_(self.kinds)
        if self.drift_only:
            yield columns.kind != Kind.UNAPPLIED
        if self.severity:
            yield columns.severity == self.severity.rank
        if self.lowest_severity is not Severity.LOW:
            yield columns.severity >= self.lowest_severity.rank
        if self.highest_severity is not Severity.CRITICAL:
            yield columns.severity <= self.highest_severity.rank
        if self.types:
            yield or_(*(columns.resource_type.ilike(like(name), "/") for name in self.types))
        if self.category:
            yield columns.category == self.category
        for name, value in self._exact().items():
            yield columns[name] == value
        if self.overdue:
            yield columns.status == Status.OPEN
            yield columns.due <= now()
        if self.activity:
            yield self.activity.includes(columns.id)
        if terms := search.terms_in(self.text):
            yield search.holds(columns.words, terms)

    def count(self, grades: Mapping[TallyKey, int]) -> int | None:
        """How many findings match, from the running counts. None where those cannot say."""
        if self._exact() or self.types or self.overdue or self.text or self.activity:
            return None
        return sum(number for grade, number in grades.items() if self._matches_grade(grade))

    def _exact(self) -> dict[str, str]:
        owner = self.owner and search.owner_key(self.owner)
        values = {"workspace": self.workspace, "account": self.account, "owner": owner}
        return {name: value for name, value in values.items() if value is not None}

    def _matches_grade(self, graded: Finding | TallyKey) -> bool:
        return (
            (not self.statuses or graded.status in self.statuses)
            and (not self.kinds or graded.kind in self.kinds)
            and not (self.drift_only and graded.kind is Kind.UNAPPLIED)
            and self.severity in (None, graded.severity)
            and self.lowest_severity.rank <= graded.severity.rank <= self.highest_severity.rank
            and self.category in (None, graded.category)
        )


OPEN_DRIFT = FindingFilter(statuses=(Status.OPEN,), drift_only=True)
