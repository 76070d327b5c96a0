"""A store in which every page of the dashboard has something to show."""

import random
from dataclasses import replace
from datetime import timedelta

from tests.support.decisions import admin
from tests.support.history import ACCOUNT, INVENTORIES, drift, scanned
from trueup.model.clock import now
from trueup.model.drift.decision import Action, Approval
from trueup.model.drift.finding import (
    Actor,
    ActorKind,
    Category,
    Kind,
    Location,
    RemedyMode,
    Severity,
    Status,
    Tool,
)
from trueup.model.estate.tags import Compliance, ComplianceCount, Quarantine, TagResource
from trueup.sources.observation import failure
from trueup.store.drift import findings, tallies
from trueup.store.service import health
from trueup.store.tags import reports
from trueup.store.tags.records import SqlRecords
from trueup.store.triage import audit
from trueup.store.triage.decisions import approvals
from trueup.triage.incidents import incidents
from trueup.triage.suppressions import exceptions

WORKSPACES = [f"{team}/{env}" for team in ("web", "data", "billing", "net") for env in range(10)]
OWNERS = ("platform", "payments", "data", "security", None)
_KINDS = (Kind.CHANGED, Kind.ATTACHED, Kind.HIDDEN, Kind.UNAPPLIED)
_DAYS = (28, 25, 24, 21, 17, 14, 13, 10, 7, 6, 3, 2, 1, 0)


def fill(project, count, text="t3.large"):
    """`text` goes wherever the cloud or a person could put text. Gives an open finding."""
    _findings(project, count)
    actor = Actor(
        ActorKind.PERSON, f"role/{text}", "CreateTags", now() - timedelta(minutes=9), text
    )
    told = {"summary": text, "owner": text, "tags": {text: text}, "actor": actor, "note": text}
    first, second = (
        drift(name, "app", severity=Severity.CRITICAL, location=Location(text, 3), **told)
        for name in (text, f"{text}2")
    )
    first = replace(first, changes=(replace(first.changes[0], path="tags.Name", live=text),))
    broken = failure(f"broken/{text}", Tool.TOFU, text)
    scanned(project, first, second, targets=("app", broken, *INVENTORIES))
    exceptions.add(project, admin(text), second.id, now() + timedelta(days=3), text)
    incidents.open_incident(project, admin(text), text, text)
    incidents.log_change(project, admin(text), text, second.id, text)
    _tags(project, text)
    lines, until = (f"update {first.address}", f"  ~ tags.Name: {text}"), now() + timedelta(hours=9)
    request = (first.id, Action.REVERT, RemedyMode.TWO_PERSON, "d", lines, (), (), text, text)
    with project.store.write() as connection:
        approvals.add(connection, Approval("ab12cd34", *request, now(), until))
        health.alarms.add(connection, health.Alarm("stale", text, now()))
        health.note_failure(connection, "events", text)
        return findings.get(connection, first.id)


def _findings(project, count):
    chance, made = random.Random(1), {day: [] for day in _DAYS}
    for number in range(count):
        opened = now() - timedelta(days=(day := chance.choice(_DAYS)))
        made[day].append(
            drift(
                f"web_{number}",
                chance.choice(WORKSPACES),
                kind=(kind := chance.choices(_KINDS, (6, 2, 1, 1))[0]),
                severity=chance.choices(list(Severity), (8, 6, 3, 1))[0],
                category=chance.choice(list(Category)),
                owner=chance.choice(OWNERS),
                first_seen=opened,
                opened_at=opened,
                due=None if kind is Kind.UNAPPLIED else opened + timedelta(days=7),
            )
        )
    scanned(project, targets=WORKSPACES)
    earlier = []
    for day, new in made.items():
        at = now() - timedelta(days=day)
        ended = [replace(f, status=Status.RESOLVED, resolved_at=at) for f in earlier[::2]]
        with project.store.write() as connection:
            findings.save(connection, new + ended, at)
            tallies.add(connection, {(tallies.Topic.SCANS, tallies.day_of(at)): 1})
            audit.append(
                connection, *(audit.AuditEntry("lee", "revert", "done", f.id) for f in ended)
            )
        earlier = new


def _tags(project, text):
    by = {"CostCentre": ComplianceCount(70, 28, 2), text: ComplianceCount(93, 5, 2)}
    check = Compliance(
        now(), text, ComplianceCount(68, 30, 2), {ACCOUNT: ComplianceCount(68, 30, 2)}, by, by
    )
    reports.save_check(project.store, check)
    hold = Quarantine(TagResource(f"arn:aws:s3:::{text}", ACCOUNT), text, now())
    body = reports.HOLD_JSON.dump_json(hold).decode()
    SqlRecords(project.store).put(reports.HOLD, {hold.resource.arn: body})
