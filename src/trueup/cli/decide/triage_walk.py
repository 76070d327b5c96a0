"""The walk of `trueup triage`: one finding at a time, with a menu."""

from collections.abc import Callable

from trueup.cli.client import Client
from trueup.cli.decide.shared import ask, say
from trueup.model.clock import format_duration, format_time_left, now, timestamp
from trueup.model.drift.category_names import category_name
from trueup.model.drift.change_records import revision as revision_of
from trueup.model.drift.decision import Action, resource_of
from trueup.model.drift.finding import Finding
from trueup.model.errors import TrueupError
from trueup.report.wording import standing_lines
from trueup.triage import decide
from trueup.triage.suppressions import exceptions
from trueup.triage.suppressions.matcher import FindingChangedError

_MENU = "[r]evert, [a]dopt, e[x]empt, [e]xception, ac[k]nowledge, assi[g]n, [s]kip or [q]uit?"


def visit(client: Client, listed: Finding, counter: str) -> bool:
    """Show a finding and ask, again if it changes meanwhile. Returns False to stop the walk."""
    while True:
        finding = client.query(decide.get_finding, listed.id)
        if finding.status is not listed.status:
            say(f"{counter} {finding.id} is {finding.status} by now.")
            return True
        say(f"{counter} {heading(finding)}", *(f"  {line}" for line in _details(finding)))
        try:
            return _decide(client, finding)
        except FindingChangedError:
            say("Nothing was decided: a scan has changed it since it was shown.")


def _decide(client: Client, finding: Finding) -> bool:
    """Ask what to do with a finding until a choice succeeds. Returns False to stop the walk."""
    while (choice := ask(_MENU)) is not None and choice.lower() not in ("q", "quit"):
        if choice.lower() in ("s", "skip", ""):
            return True
        try:
            if (act := _CHOICES.get(choice.lower())) and act(client, finding):
                return True
        except FindingChangedError:
            raise
        except TrueupError as error:
            say(*str(error).splitlines())
    return False


def _remedy(name: str) -> Callable[[Client, Finding], bool]:
    def run(client: Client, finding: Finding) -> bool:
        from trueup.cli.decide.remedies import converse
        from trueup.remedy.request import RemedyRequest

        system = ask("Which system owns it?") if name == "exempt" else None
        request = RemedyRequest("", ask("Why?") or "", apply=True, system=system or None)
        return converse(Action(name), client, finding.id, request, yes=False) == 0

    return run


def _except(client: Client, finding: Finding) -> bool:
    until = client.query(exceptions.checked_expiry, ask("Until when (3d, 2030-01-31)?") or "")
    reason = ask("Why?") or ""
    seen = [revision_of(finding)]
    client.act(exceptions.add, finding.id, until, reason, (), seen)
    say(f"{finding.id} is excepted until {timestamp(until)}.")
    return True


def _acknowledge(client: Client, finding: Finding) -> bool:
    reason = ask("Why?") or ""
    report(client.act(decide.acknowledge, finding.id, reason, [revision_of(finding)]))
    return True


def _assign(client: Client, finding: Finding) -> bool:
    report(client.act(decide.assign, finding.id, ask("To whom?") or ""))
    return True


_CHOICES = {
    spelling: act
    for letter, word, act in (
        ("r", "revert", _remedy("revert")),
        ("a", "adopt", _remedy("adopt")),
        ("x", "exempt", _remedy("exempt")),
        ("e", "exception", _except),
        ("k", "acknowledge", _acknowledge),
        ("g", "assign", _assign),
    )
    for spelling in (letter, word)
}


def heading(finding: Finding) -> str:
    place = f"{resource_of(finding)} in {finding.workspace}"
    return f"{finding.severity.upper()}  {category_name(finding)}  {place}  {finding.id}"


def _details(finding: Finding) -> list[str]:
    lines = standing_lines(finding, now())
    if finding.actor:
        lines.append(f"by {finding.actor.name} ({finding.actor.call})")
    lines.append(f"owner: {finding.owner or 'nobody'}, due: {due_in(finding)}")
    if finding.decision:
        lines.append(finding.decision)
    return lines


def due_in(finding: Finding) -> str:
    if finding.due is None:
        return "never"
    left = finding.due - now()
    return (
        f"in {format_time_left(left)}" if finding.due > now() else f"{format_duration(-left)} ago"
    )


def report(finding: Finding) -> None:
    say(f"{finding.id} is {finding.status}: {finding.decision}")
