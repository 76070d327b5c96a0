"""The findings that a form is about: those that were ticked, or all that a filter matches."""

from collections.abc import Sequence
from urllib.parse import parse_qsl, urlsplit

from pydantic import ValidationError

from trueup.model.drift.change_records import revision
from trueup.model.drift.decision import digest_of
from trueup.model.drift.finding import Finding
from trueup.model.errors import RefusedError
from trueup.project import Project
from trueup.store.drift import browse, findings
from trueup.triage.inputs import checked_name
from trueup.web.pages.drift.findings import MOST_MATCHING, PAGE_SIZE, FindingQuery
from trueup.web.pages.frame.forms import Fields
from trueup.web.pages.frame.layout import PageError


def chosen_findings(project: Project, fields: Fields) -> list[Finding]:
    """The field `matching` is the address of a list, and stands for all of its pages."""
    if "matching" in fields:
        return _matching(project, fields["matching"], left_out(fields))
    ticked = list(dict.fromkeys(fields.getlist("finding")))
    if not 0 < len(ticked) <= PAGE_SIZE:
        raise PageError(400, f"Choose from 1 to {PAGE_SIZE} findings.")
    with project.store.read() as connection:
        return [findings.get(connection, checked_name(name, "a finding's id")) for name in ticked]


def left_out(fields: Fields) -> set[str]:
    """The rows that were unticked beside "All that match". A preview passes them on by name."""
    ticked = set(fields.getlist("finding"))
    unticked = set(fields.getlist("listed")) - ticked if ticked else set()
    return unticked | set(fields.getlist("left_out"))


def selection_digest(chosen: Sequence[Finding]) -> str:
    """Stands for more revisions than a form can carry."""
    return digest_of(sorted(map(revision, chosen)))[:20]


def shown_revisions(chosen: Sequence[Finding], fields: Fields) -> list[str]:
    if "matching" not in fields:
        return fields.getlist("revision")
    if fields.get("selection") != selection_digest(chosen):
        raise RefusedError("the findings that match have changed since the preview; look again")
    return list(map(revision, chosen))


def _matching(project: Project, address: str, unticked: set[str]) -> list[Finding]:
    try:
        asked = FindingQuery.model_validate(dict(parse_qsl(urlsplit(address).query)))
    except (ValidationError, ValueError):
        raise PageError(400, "That is not the address of a list of findings.") from None
    with project.store.read() as connection:
        found = browse.page(connection, asked.wanted, MOST_MATCHING + len(unticked) + 1)
    found = [finding for finding in found if finding.id not in unticked]
    if not found:
        raise PageError(400, "No finding matches any more.")
    if len(found) > MOST_MATCHING:
        raise PageError(400, f"One decision takes {MOST_MATCHING:,} findings. Narrow the filters.")
    return found
