"""`select` findings, then decide on them with `for_each`. One refusal does not stop the others."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from trueup.model.access import RoleError
from trueup.model.drift.change_records import revision
from trueup.model.drift.decision import resource_of
from trueup.model.drift.finding import Finding, Status
from trueup.model.errors import TrueupError
from trueup.model.remedies.refusal import RefusedFinding
from trueup.project import Project
from trueup.store.database import StoreError
from trueup.store.drift import browse
from trueup.store.drift.finding_filter import FindingFilter
from trueup.triage.decide import Shown
from trueup.triage.suppressions.exceptions import expire


@dataclass(slots=True)
class BulkResult:
    done: list[Finding] = field(default_factory=list)
    refused: list[tuple[Finding, str]] = field(default_factory=list)  # each with its reason

    @property
    def refusals(self) -> tuple[RefusedFinding, ...]:
        return tuple(RefusedFinding(f.id, resource_of(f), why) for f, why in self.refused)


def select(
    project: Project, wanted: FindingFilter, usual: Sequence[Status] = (Status.OPEN,)
) -> list[Finding]:
    """The drift that passes the filter. If that names no status, it is one of the `usual`."""
    expire(project)
    wanted = replace(wanted, statuses=wanted.statuses or tuple(usual), drift_only=True)
    with project.store.read() as connection:
        return browse.every(connection, wanted)


def for_each(shown: Iterable[Finding], decide: Callable[[str, Shown], object]) -> BulkResult:
    """`decide` takes a finding's id and the revision that was shown of it."""
    result = BulkResult()
    for finding in shown:
        try:
            decide(finding.id, [revision(finding)])
        except (RoleError, StoreError):
            raise
        except TrueupError as error:
            result.refused.append((finding, str(error)))
        else:
            result.done.append(finding)
    return result
