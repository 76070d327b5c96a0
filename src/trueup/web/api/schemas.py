"""What the routes share: paging, and the checks on what is sent."""

import base64
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from datetime import datetime
from operator import attrgetter
from typing import Annotated, Generic, TypeVar

from fastapi import Depends, HTTPException, Query
from pydantic import BaseModel, ConfigDict, Field

from trueup.model.drift.finding import Finding, SeenValue
from trueup.model.drift.suppression import Suppression
from trueup.model.errors import TrueupError
from trueup.model.estate.workspace import Claim
from trueup.store.database import Connection, StoreError
from trueup.store.drift import findings
from trueup.triage.inputs import LONGEST_NAME, LONGEST_REASON

T = TypeVar("T")
_ID = attrgetter("id")
_BAD_CURSOR = "`after` should be the `next` of the page before"

Name = Annotated[str, Field(min_length=1, max_length=LONGEST_NAME, pattern=r"^[^\x00-\x1f]*$")]
Names = Annotated[tuple[Name, ...], Field(max_length=1000)]
Reason = Annotated[str, Field(max_length=LONGEST_REASON)]
When = Annotated[Name, Field(description="A duration from now, such as `3d`, or an ISO 8601 time.")]


class RequestBody(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Page(BaseModel, Generic[T]):
    items: list[T]
    next: str | None = Field(description="Pass it as `after` for the next page; null at the end.")


@dataclass(frozen=True, slots=True)
class _Paging:
    """By key, so that rows which come and go between two pages shift no others."""

    limit: Annotated[int, Query(ge=1, le=1000)] = 100
    after: Annotated[str | None, Query(description="The last page's `next`.")] = None

    @property
    def rows_to_read(self) -> int:
        """One more than a page, which shows whether there is a next one."""
        return self.limit + 1

    def after_key(self) -> str | None:
        if self.after is None:
            return None
        try:
            key = base64.b64decode(self.after, b"-_", validate=True).decode()
        except ValueError:
            raise HTTPException(400, _BAD_CURSOR) from None
        if "\0" in key:
            raise HTTPException(400, _BAD_CURSOR)
        return key

    def after_number(self) -> int | None:
        key = self.after_key()
        if key is None:
            return None
        if not key.isdecimal() or len(key) > 9:
            raise HTTPException(400, _BAD_CURSOR)
        return int(key)

    def page(self, items: Iterable[T], key: Callable[[T], object] = _ID) -> Page[T]:
        """Make the page from the rows that were read, which are in the order of `key`."""
        found = list(items)
        if len(found) <= self.limit:
            return Page(items=found, next=None)
        last = str(key(found[self.limit - 1]))
        return Page(
            items=found[: self.limit], next=base64.urlsafe_b64encode(last.encode()).decode()
        )


Paging = Annotated[_Paging, Depends(_Paging)]


def finding_or_404(connection: Connection, typed: str) -> Finding:
    try:
        return findings.get(connection, typed[:100])
    except StoreError:
        raise
    except TrueupError as error:
        raise HTTPException(404, str(error)) from None


class DriftException(BaseModel):
    """Leave one attribute of one resource alone, at certain values, for a time."""

    id: str
    workspace: str
    resource: str
    attribute: str
    who: str
    reason: str
    created_at: datetime
    until: datetime
    marks: list[str]
    value: str | None
    older_marks: list[str]
    ended_at: datetime | None
    covered: dict[str, SeenValue]
    labels: dict[str, str]
    bound_to: Claim | None

    @staticmethod
    def of(exception: Suppression) -> "DriftException":
        renamed = {
            "resource": exception.subject,
            "marks": [seen.value_hash for seen in exception.excepted.values()],
            "older_marks": exception.ruled_out,
            "bound_to": next(iter(exception.resources), None),
        }
        return DriftException.model_validate(asdict(exception) | renamed)
