"""The dataclasses and enums that reach a store, under labels that outlast a rename.

To pin a release, run in its checkout: python -m tests.released.stored_shapes
"""

import json
from dataclasses import MISSING, fields
from pathlib import Path

from pydantic_core import to_jsonable_python

from trueup.model.access import Role
from trueup.model.drift.decision import (
    Action,
    Approval,
    ApprovalState,
    Decision,
    Incident,
    Verb,
    Write,
    WriteState,
)
from trueup.model.drift.finding import (
    Actor,
    ActorKind,
    Category,
    Change,
    Child,
    Finding,
    Kind,
    Location,
    RemedyMode,
    Severity,
    Status,
    Tool,
)
from trueup.model.drift.scan import CodeWarning, Coverage, CoverageStatus, ManagedShare
from trueup.model.estate.tags import (
    Compliance,
    ComplianceCount,
    Quarantine,
    SingleTag,
    TagManifest,
    TagOutcome,
    TagOwnership,
    TagResource,
    TagWrite,
)
from trueup.model.estate.workspace import ChildClaim, Claim
from trueup.model.remedies.fix import Effect, Step
from trueup.model.remedies.refusal import Guard, Objection, Stop
from trueup.remedy.request import Proposal, RemedyOutcome, RemedyRequest, Result
from trueup.store.drift.findings import FindingEvent
from trueup.store.drift.tallies import Topic
from trueup.store.service.health import Alarm, CanaryRun, OngoingFailure, WatchedTarget, Worker
from trueup.store.service.jobs import Job, JobState, Lane, Task
from trueup.store.service.notices import Notice, NoticeKind
from trueup.store.service.sessions import SignIn
from trueup.store.service.tokens import Token
from trueup.store.triage.audit import AuditEntry, AuditRecord
from trueup.store.triage.locks import Lock, LockState, Scope
from trueup.tags.worker.dispatch import WorkerAction

PINNED = Path(__file__).with_name("stored_shapes.json")
REQUIRED = "<required>"
FRESH = "<made afresh>"

RECORDS = {
    "finding": Finding,
    "finding's change": Change,
    "finding's child": Child,
    "finding's actor": Actor,
    "place in code": Location,
    "coverage": Coverage,
    "code warning": CodeWarning,
    "managed share": ManagedShare,
    "claim": Claim,
    "child claim": ChildClaim,
    "decision": Decision,
    "incident": Incident,
    "approval": Approval,
    "approved step": Step,
    "cloud write": Write,
    "lock": Lock,
    "audit entry": AuditEntry,
    "audit record": AuditRecord,
    "token": Token,
    "session": SignIn,
    "notice": Notice,
    "job": Job,
    "job's request": RemedyRequest,
    "job's outcome": RemedyOutcome,
    "job's proposal": Proposal,
    "job's objection": Objection,
    "worker": Worker,
    "watched target": WatchedTarget,
    "trouble": OngoingFailure,
    "alarm": Alarm,
    "canary run": CanaryRun,
    "tag manifest": TagManifest,
    "tag ownership": TagOwnership,
    "tagged resource": TagResource,
    "single tag": SingleTag,
    "tag write": TagWrite,
    "tag hold": Quarantine,
    "tag compliance": Compliance,
    "tag tally": ComplianceCount,
}
ENUMS = {
    "kind": Kind,
    "status": Status,
    "severity": Severity,
    "category": Category,
    "remedy mode": RemedyMode,
    "tool": Tool,
    "actor kind": ActorKind,
    "coverage status": CoverageStatus,
    "finding event": FindingEvent,
    "tally topic": Topic,
    "decision verb": Verb,
    "remedy action": Action,
    "approval state": ApprovalState,
    "write state": WriteState,
    "step effect": Effect,
    "guard": Guard,
    "stop": Stop,
    "remedy result": Result,
    "lock scope": Scope,
    "lock state": LockState,
    "role": Role,
    "news": NoticeKind,
    "job task": Task,
    "job state": JobState,
    "queue": Lane,
    "tag outcome": TagOutcome,
    "tag action": WorkerAction,
}


def defaults_of(record):
    return {_stored_name(field): _default_of(field) for field in fields(record)}


def _stored_name(field):
    return next((note.alias for note in getattr(field.type, "__metadata__", ())), field.name)


def _default_of(field):
    if field.default is not MISSING:
        return to_jsonable_python(field.default)
    if field.default_factory is MISSING:
        return REQUIRED
    made = field.default_factory()
    return FRESH if made else to_jsonable_python(made)


def values_of(enum):
    return [member.value for member in enum]


if __name__ == "__main__":
    shapes = {
        "records": {label: defaults_of(record) for label, record in RECORDS.items()},
        "enums": {label: values_of(enum) for label, enum in ENUMS.items()},
    }
    PINNED.write_text(json.dumps(shapes, indent=1) + "\n")
