"""A project whose findings are put straight into its store, for tests that need no engine."""

from dataclasses import replace
from datetime import timedelta

from trueup.config.schema import Config
from trueup.diff.summary import summarise
from trueup.model.access import Principal, Role
from trueup.model.clock import now
from trueup.model.drift.finding import Change, Finding, Kind, Status, Tool
from trueup.model.drift.scan import Coverage, CoverageStatus
from trueup.model.estate.workspace import Claim
from trueup.policy.classify import classify_all
from trueup.project import Project
from trueup.store.drift import findings
from trueup.store.estate import targets
from trueup.store.triage import audit
from trueup.triage import change_history
from trueup.triage.approvals.approvals import void_obsolete_requests
from trueup.triage.incidents import incidents
from trueup.triage.suppressions.apply_decisions import apply_decisions

ID = "a1b2c3d4e5f6"
ACCOUNT = "123456789012"


def admin(name):
    return Principal(name, Role.ADMIN)


def project_with(store, root, **config):
    return Project(root, Config.model_validate(config), store)


def resized(live="t3.large", **fields):
    change = Change("instance_type", "t3.micro", "t3.micro", live)
    about = Finding(
        ID, Kind.CHANGED, "app", "aws_instance.web", "aws_instance", "resized", (change,)
    )
    return replace(about, **{"account": ACCOUNT, "resource_id": "i-1", **fields})


def opened_port(port=22, **fields):
    rule = {"protocol": "tcp", "from_port": port, "to_port": port, "cidr_blocks": ["0.0.0.0/0"]}
    return resized(
        address="aws_security_group.web",
        resource_type="aws_security_group",
        changes=(Change("ingress", None, None, rule, element=True),),
        **fields,
    )


def tag(value="x", key="Note"):
    return Change(f"tags.{key}", None, None, value)


def port(number=22):
    return opened_port(number).changes[0]


def group(*changes, **fields):
    """A security group with these changes."""
    about = replace(opened_port(), changes=changes, summary=summarise(changes))
    return replace(about, **fields)


def see(project, *seen, ago=timedelta()):
    """Record a complete scan of the workspace `app`, and return its first finding."""
    at = now() - ago
    with project.store.write() as connection:
        classified = classify_all(seen, project.config, summarise)
        ids = [finding.id for finding in classified]
        dated = change_history.with_history(classified, findings.by_ids(connection, ids), at)
        settled = apply_decisions(connection, project.config, project.root, dated, at)
        gone = [f for f in findings.unresolved(connection) if f.id not in ids]
        resolved = [replace(f, status=Status.RESOLVED, resolved_at=at) for f in gone]
        findings.save(connection, settled + resolved, at)
        void_obsolete_requests(connection)
        checked = Coverage("app", CoverageStatus.CHECKED)
        targets.save(connection, targets.TargetRecord(checked, Tool.TOFU, project.root, at, at))
        claim = Claim("app", "aws_instance.web", "aws_instance", "i-1", account=ACCOUNT)
        targets.replace_claims(connection, "app", [claim], [])
    return settled[0] if settled else None


def stored(project, finding_id=ID):
    with project.store.read() as connection:
        return findings.get(connection, finding_id)


def trail(project, action=None):
    """The outcomes of one action, or of all but what scans saw happen to findings."""
    with project.store.read() as connection:
        records = list(audit.records(connection))
    if action:
        return [record.outcome for record in records if record.action == action]
    return [record.outcome for record in records if record.action != "finding"]


def blockers(project):
    """What keeps the one open incident from closing."""
    (listed,) = incidents.list_open(project)
    return list(map(str, listed.blockers))
