"""One applied estate that a module's tests share, each test drifting resources of its own."""

import urllib.request
from contextlib import contextmanager

import pytest

from tests.support.estate import Estate
from trueup.config.schema import Config
from trueup.model.drift.finding import Status
from trueup.project import Project
from trueup.remedy.request import RemedyRequest
from trueup.scan.run import scan
from trueup.sources.options import ScanOptions
from trueup.store.database import open_store
from trueup.store.drift import findings
from trueup.store.triage import audit

DRY = RemedyRequest("lee")
APPLY = RemedyRequest("lee", "test", apply=True)


class Bench(Estate):
    def __init__(self, root, lab):
        super().__init__(root)
        self.lab, self.store = lab, open_store(root)
        self.ec2, self.iam = lab.client("ec2"), lab.client("iam")

    def project(self, **config):
        return Project(self.root, Config.model_validate(config), self.store)

    def id(self, address, folder="app"):
        return self.attributes(folder, address)["id"]

    def look(self, *targets, **config):
        result = scan(self.project(**config), ScanOptions(only=frozenset(targets or ["app"])))
        assert result.exit_code() != 1, result.coverage
        return result.findings

    def on(self, address, kind=None):
        with self.store.read() as connection:
            found = [f for f in findings.unresolved(connection) if f.address == address]
        return [finding for finding in found if kind in (None, finding.kind)]

    def one(self, address, kind=None):
        (finding,) = self.on(address, kind)
        return finding

    def resolved(self, finding):
        with self.store.read() as connection:
            return findings.get(connection, finding.id).status is Status.RESOLVED

    def trail(self, finding):
        with self.store.read() as connection:
            records = audit.records(connection, finding.id)
            others = ("finding", "decision", "approval", "ticket")
            return [r.outcome for r in records if r.action not in others]

    def tag(self, address, **tags):
        listed = [{"Key": key, "Value": value} for key, value in tags.items()]
        self.ec2.create_tags(Resources=[self.id(address)], Tags=listed)

    def tags(self, address):
        only = [{"Name": "resource-id", "Values": [self.id(address)]}]
        return {tag["Key"]: tag["Value"] for tag in self.ec2.describe_tags(Filters=only)["Tags"]}

    def open_port(self, address, port):
        rule = {"IpProtocol": "tcp", "FromPort": port, "ToPort": port, "CidrIp": "0.0.0.0/0"}
        self.ec2.authorize_security_group_ingress(GroupId=self.id(address), **rule)

    def ports(self, address):
        (group,) = self.ec2.describe_security_groups(GroupIds=[self.id(address)])["SecurityGroups"]
        return sorted(rule["FromPort"] for rule in group["IpPermissions"])

    @contextmanager
    def edited(self, name, old, new):
        file = self.root / name
        original = file.read_text()
        assert old in original
        file.write_text(original.replace(old, new))
        try:
            yield
        finally:
            file.write_text(original)


@contextmanager
def open_bench(lab, root):
    reset = urllib.request.Request(f"{lab.endpoint}/moto-api/reset", method="POST")
    urllib.request.urlopen(reset).close()
    with pytest.MonkeyPatch.context() as patch:
        for name, value in lab.settings.items():
            patch.setenv(name, value)
        bench = Bench(root / "estate", lab)
        with bench.store:
            yield bench


def guards(outcome):
    return {str(objection.guard) for objection in outcome.proposal.objections}


def said(outcome):
    return " ".join([outcome.message, *map(str, outcome.proposal.objections)])
