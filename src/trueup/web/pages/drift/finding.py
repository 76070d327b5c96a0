"""One finding: its three sides, its history, and what can be done about it."""

from fastapi import Response

from trueup.model.clock import format_duration, now
from trueup.model.drift.finding import Kind, Status
from trueup.model.errors import TrueupError
from trueup.report.wording import change_notes
from trueup.scan.import_targets import import_targets
from trueup.store.database import StoreError
from trueup.store.drift import findings
from trueup.store.triage import decision_lists, decisions, suppressions
from trueup.triage.approvals import approval_states
from trueup.triage.available import REMEDIES, available_actions
from trueup.triage.history import history_of
from trueup.triage.links import code_line, links_to
from trueup.triage.suppressions.status_rules import in_security_team
from trueup.web.pages.frame.layout import PageError, page_router
from trueup.web.pages.frame.page_request import Visitor

router = page_router()
_MOST_ENTRIES = 100


@router.get("/findings/{typed}")
def one(visit: Visitor, typed: str) -> Response:
    settings = visit.project.config.triage
    with visit.project.store.read() as connection:
        try:
            finding = findings.get(connection, typed)
        except StoreError:
            raise
        except TrueupError:
            raise PageError(404, "No single finding has that id.") from None
        history = history_of(connection, finding.id)
        live = decisions.live_approvals(connection, finding.id)
        requests = [row for row in approval_states.with_states(connection, live) if row.is_live]
        last_write = decisions.last_write_of(connection, finding.id)
        running = decision_lists.open_incidents(connection, _MOST_ENTRIES)
        is_unmanaged = finding.kind is Kind.UNMANAGED
        homes = import_targets(connection, finding.account, finding.region) if is_unmanaged else []
        has_stored_entry = bool(suppressions.baseline(connection, [finding.id]))
    in_security = in_security_team(visit.who, settings)
    actions = available_actions(finding, last_write, in_security_team=in_security)
    return visit.page(
        "finding.html",
        finding=finding,
        history=history[::-1][:_MOST_ENTRIES],
        requests=requests,
        notes=change_notes(finding, now()),
        incidents=running,
        actions=[action for action in actions if visit.person.may(action)],
        remedies=REMEDIES,
        homes=homes,
        code_url=links_to(visit.project.config, finding).get("code"),
        code_line=finding.location and code_line(finding.location),
        has_stored_entry=has_stored_entry,
        longest_exception=format_duration(settings.longest_exception),
        is_drift=finding.status is not Status.RESOLVED and finding.kind is not Kind.UNAPPLIED,
        paths=list(dict.fromkeys(change.path for change in finding.changes)),
    )
