"""Every key of the JSON report. A test holds this table against a real report."""

from tools.reference.markdown import GENERATED, codes, page, table
from trueup.model.drift.finding import ActorKind, Category, Kind, RemedyMode, Severity, Status, Tool
from trueup.model.drift.scan import CoverageStatus
from trueup.report.json_report import SCHEMA

_INTRODUCTION = f"""# The JSON report

{GENERATED} `scan --format json`, `findings --format json` and the Python API give this. Keys may
be added, and are never renamed. Times are in UTC, as `2026-01-05T02:10:00Z`. What is not known is
null."""

REPORT = {
    "schema": f"{SCHEMA}.",
    "scanned_at": "When the scan began.",
    "findings": "The unresolved findings, the most urgent first.",
    "resolved": "The findings that this scan resolved.",
    "coverage": "One entry for each target.",
    "coverage.target": "A workspace's path, or another target's name.",
    "coverage.status": codes(CoverageStatus),
    "coverage.reason": "What was not checked, and why.",
    "coverage.code": "The checkout that was scanned, as in a finding's `code`.",
    "coverage.gaps": "What keeps the scan from exit 0, each with a `name` and a `fix`.",
    "warnings": "Code that can hide drift.",
    "warnings.workspace": "Its workspace.",
    "warnings.address": "Its resource.",
    "warnings.message": "What is wrong.",
    "warnings.location": "Its place in the code.",
    "warnings.location.file": "Relative to the scanned folder, or to a fetched repository.",
    "warnings.location.line": "Counted from 1.",
    "managed": "How much of each listed type is in a state or stack.",
    "managed.account": "The AWS account.",
    "managed.resource_type": "The Terraform type.",
    "managed.managed": "How many are.",
    "managed.unmanaged": "How many are not.",
    "managed.withheld": "How many an unread state may hold. If any, the others are lower bounds.",
    "dropped": "With `--explain`: each difference that was not reported.",
    "dropped.workspace": "Its workspace.",
    "dropped.address": "Its resource.",
    "dropped.path": "Its attribute.",
    "dropped.rule": "The rule that dropped it.",
    "dropped.reason": "Why that is no drift.",
}
FINDING = {
    "id": "The same across scans and machines. Commands take its first few characters.",
    "revision": "Moves with any live value or grade. A decision can be bound to it.",
    "kind": codes(Kind),
    "status": codes(Status),
    "severity": codes(Severity),
    "category": f"{codes(Category)}. Logging counts as `encryption`.",
    "rule": "The rule that graded it, or that made it `expected`.",
    "summary": "What differs, in one line.",
    "note": "What else the reader needs to know.",
    "workspace": "Its target.",
    "tool": codes(Tool),
    "address": "As the engine writes it. Null for `unmanaged`; the parent's for `attached`.",
    "resource_type": "The Terraform type.",
    "resource_id": "Its id in the cloud.",
    "arn": "Its ARN.",
    "account": "Its AWS account.",
    "region": "Its AWS region.",
    "tags": "Its tags, masked.",
    "location": "Its place in your own code.",
    "location.file": "Relative to the scanned folder, or to a fetched repository.",
    "location.line": "Counted from 1.",
    "construct": "Its path in a CDK app.",
    "root_stack": "For a nested stack, the target of the outermost one.",
    "stack_set": "The StackSet of which its stack is an instance.",
    "changes": "One entry for each attribute or element that differs.",
    "changes.path": "The attribute. For an element, the collection.",
    "changes.declared": "The value in the code.",
    "changes.recorded": "The value in the state.",
    "changes.live": "The value in the cloud.",
    "changes.masked": "Whether a secret in it is masked.",
    "changes.ignored": "The `ignore_changes` entry that hides it from plans.",
    "changes.status": "This change's own status.",
    "changes.opened_at": "When this change last began to differ.",
    "changes.due": "When this change needs a decision.",
    "changes.recurrences": "How often this change has come back.",
    "actor": "Who made the change, from CloudTrail.",
    "actor.kind": codes(ActorKind),
    "actor.name": "The role or user.",
    "actor.session": "The role's session name.",
    "actor.call": "The API call.",
    "actor.at": "When it was made.",
    "actor.event_id": "CloudTrail's id for it.",
    "actor.through": "The infrastructure tool or AWS service that made the call.",
    "signs": "What suggests that other code or a service owns it.",
    "code": "The checkout: its `repository`, `branch` and `commit`, and whether it `is_deployed`.",
    "noncompliant": "The AWS Config rules that the resource fails.",
    "environment": "From the workspace's settings or the resource's tags.",
    "owner": "From an assignment, a rule, a tag or CODEOWNERS.",
    "channel": "Where its notices go.",
    "remedy": codes(RemedyMode),
    "decision": "The latest decision, in one line.",
    "first_seen": "When a scan first saw any of its present changes.",
    "opened_at": "When its oldest open change began. Its age counts from here.",
    "last_seen": "When a scan last saw it.",
    "resolved_at": "When a scan proved it put right.",
    "due": "When it needs a decision.",
    "recurrences": "How often it has come back.",
}


def text() -> str:
    return page(_INTRODUCTION, _keys(REPORT), "## A finding", _keys(FINDING))


def _keys(meanings: dict[str, str]) -> str:
    return table(("key", "holds"), ((f"`{key}`", said) for key, said in meanings.items()))
