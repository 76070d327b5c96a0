"""The flags that choose findings. A command takes one `Filters`, and asks it for a query."""

from dataclasses import dataclass, fields
from typing import Annotated

from cyclopts import Parameter

from trueup.model.drift.finding import Category, Kind, Severity, Status
from trueup.model.errors import TrueupError
from trueup.store.drift.finding_filter import FindingFilter
from trueup.triage.inputs import checked_name, parse_since, target_name


@Parameter(name="*", group="Filters")
@dataclass(frozen=True, kw_only=True)
class Filters:
    severity: Annotated[Severity | None, Parameter(help="This severity or a higher one.")] = None
    max_severity: Annotated[Severity | None, Parameter(help="This or a lower one.")] = None
    kind: Annotated[
        tuple[Kind, ...], Parameter(help="The kind of drift. May be repeated.", show_default=False)
    ] = ()
    status: Annotated[
        tuple[Status, ...], Parameter(help="Where it stands. May be repeated.", show_default=False)
    ] = ()
    category: Annotated[Category | None, Parameter(help="What the change is about.")] = None
    workspace: Annotated[str | None, Parameter(help="A workspace, or any other target.")] = None
    owner: Annotated[str | None, Parameter(help="In any letter case, or `nobody`.")] = None
    account: Annotated[str | None, Parameter(help="An account's id.")] = None
    type: Annotated[
        tuple[str, ...],
        Parameter(
            help="A resource type, such as `aws_iam_*`. May be repeated.", show_default=False
        ),
    ] = ()
    search: Annotated[str | None, Parameter(help="An address, id, file or other words.")] = None
    since: Annotated[
        str | None, Parameter(help="Changed since a time, `yesterday`, or a duration such as 7d.")
    ] = None
    actor: Annotated[
        str | None, Parameter(help="Changed by this role, user or session, or by `unknown`.")
    ] = None

    @property
    def is_empty(self) -> bool:
        return all(getattr(self, field.name) in (None, ()) for field in fields(Filters))

    def wanted(self) -> FindingFilter:
        """A flag with an empty value, as an unset shell variable gives, is an error."""
        workspace = _text(self.workspace, "--workspace")
        return FindingFilter(
            statuses=self.status,
            kinds=self.kind,
            lowest_severity=self.severity or Severity.LOW,
            highest_severity=self.max_severity or Severity.CRITICAL,
            category=self.category,
            workspace=workspace and target_name(workspace),
            account=_text(self.account, "--account"),
            owner=_text(self.owner, "--owner"),
            types=tuple(checked_name(name, "--type") for name in self.type),
            text=_text(self.search, "--search") or "",
            since=None if self.since is None else parse_since(self.since),
            actor=_text(self.actor, "--actor"),
        )

    def to_decide(self) -> FindingFilter:
        """As `wanted`, where taking more than was meant would do harm."""
        if self.severity is Severity.LOW and not self.max_severity:
            raise TrueupError(
                "--severity is the lowest to take, so `low` takes everything; "
                "for low findings alone, use --max-severity low"
            )
        return self.wanted()


NO_FILTERS = Filters()


def _text(given: str | None, flag: str) -> str | None:
    return None if given is None else checked_name(given, flag)
