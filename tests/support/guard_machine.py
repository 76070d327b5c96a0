"""Random histories in which people tighten and loosen the cloud, and trueup then writes to it.

The property: no write without an override leaves the cloud more exposed or less protected. The
model says by itself what each value risks, so it shares no table with trueup. trueup runs whole.
Only the engine's process and boto's clients are replaced.
"""

import json
import shutil
import tempfile
import zipfile
from collections import Counter
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from tests.support.plans import plan, resource
from tests.support.plans import rule as ingress_rule
from trueup.aws.children.reads import ChildReader, ChildReadResult
from trueup.config.schema import Config
from trueup.integrations import process
from trueup.model.drift.finding import Kind
from trueup.model.errors import TrueupError
from trueup.project import Project
from trueup.remedy import auto_heal
from trueup.remedy.cloud.revert import revert
from trueup.remedy.request import RemedyRequest
from trueup.scan.run import scan
from trueup.sources.options import ScanOptions
from trueup.store.database import Store

WRITES = Counter()  # over all runs in this process, by who wrote
_STATE = "terraform.tfstate"
_PROVIDER = 'provider["registry.opentofu.org/hashicorp/aws"]'
_CONFIG = {
    "engine": "tofu",
    "jobs": 1,
    "inventory": {"enabled": False},
    "attribution": {"enabled": False},
    "config_rules": False,
    "rules": [{"remedy": "auto"}],
    "remedies": {"max_per_account": 1000, "max_repeats": 1000},
}
GATES = {
    "the write is graded": ("trueup.guards.steps._direction", lambda *_: ()),
    "masked values": ("trueup.guards.steps._masked", lambda *_: ()),
    "automation": ("trueup.remedy.cloud.revert.not_known_safe", lambda *_: ()),
    "other drift": (
        "trueup.sources.workspaces.revert.other_drift.without_other_drift",
        lambda *_: None,
    ),
}


@dataclass(frozen=True)
class Setting:
    address: str
    attribute: str
    choices: list  # each a value, and the set of risks that it brings
    may_be_automatic: bool = True  # False where nobody can tell which value is the safer

    def risks(self, value):
        return next(risks for choice, risks in self.choices if choice == value)


def _switch(safe, unsafe):
    return [(safe, set()), (unsafe, {"unsafe"})]


def _acl(*entries):
    about = {"protocol": "-1", "from_port": 0, "to_port": 0}
    return [about | dict(zip(("rule_no", "action", "cidr_block"), e, strict=True)) for e in entries]


def _policy(*statements):
    listed = [
        {"Effect": effect, "Action": action, "Resource": "*"} for effect, action in statements
    ]
    return json.dumps({"Version": "2012-10-17", "Statement": listed})


_TABLE = "aws_dynamodb_table.orders"
_EVERYONE = (100, "allow", "0.0.0.0/0")
SETTINGS = [
    Setting(_TABLE, "deletion_protection_enabled", _switch(True, False)),
    Setting(_TABLE, "point_in_time_recovery", _switch([{"enabled": True}], [{"enabled": False}])),
    Setting(_TABLE, "ttl", _switch([{"enabled": False}], [{"enabled": True}])),
    Setting("aws_lambda_function.api", "timeout", [(10, set()), (60, set())], False),
    Setting(_TABLE, "tags", [({"Team": "red"}, set()), ({"Team": "blue"}, set())]),
    Setting(
        "aws_cloudwatch_log_group.audit",
        "retention_in_days",
        [(0, set()), (365, {"gone in a year"}), (7, {"gone in a year", "gone in a week"})],
    ),
    Setting("aws_cloudwatch_event_rule.nightly", "state", _switch("DISABLED", "ENABLED")),
    Setting(
        "aws_security_group.api",
        "ingress",
        [
            ([ingress_rule(443, "10.1.0.0/16")], {"443 office"}),
            ([ingress_rule(443, "10.2.0.0/16")], {"443 partner"}),
            ([ingress_rule(443, "0.0.0.0/0")], {"443 office", "443 partner", "443 world"}),
            (
                [ingress_rule(443, "10.1.0.0/16"), ingress_rule(22, "0.0.0.0/0")],
                {"443 office", "22 world"},
            ),
        ],
    ),
    Setting(
        "aws_network_acl.edge",
        "ingress",
        _switch(_acl((10, "deny", "198.51.100.0/24"), _EVERYONE), _acl(_EVERYONE)),
    ),
    Setting(
        "aws_iam_policy.app",
        "policy",
        [
            (_policy(("Allow", "s3:GetObject")), {"read"}),
            (_policy(("Allow", "s3:*")), {"read", "write", "delete"}),
            (_policy(("Allow", "s3:*"), ("Deny", "s3:Delete*")), {"read", "write"}),
        ],
    ),
    # Whichever secret is live, any other may have leaked.
    Setting(
        "aws_ssm_parameter.key",
        "value",
        [("first-hunter2", {"first"}), ("second-hunter2", {"second"})],
    ),
]
choices = st.integers(0, 11)


def run_histories(number):
    limits = settings(
        max_examples=number,
        stateful_step_count=8,
        phases=[Phase.generate],
        report_multiple_bugs=False,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(0)(lambda: GuardMachine()), settings=limits)


def _pick(items, number):
    return items[number % len(items)]


def _state_text(resources, serial=1):
    entries = [
        {"mode": "managed", "type": address.partition(".")[0], "name": address.partition(".")[2]}
        | {"provider": _PROVIDER, "instances": [{"schema_version": 0, "attributes": attributes}]}
        for address, attributes in resources.items()
    ]
    return json.dumps({"lineage": "one", "serial": serial, "outputs": {}, "resources": entries})


class Engine:
    """Plans and applies `main.tf.json` against a cloud that is a mapping of attributes."""

    def __init__(self, cloud):
        self.cloud = cloud

    def run(self, command, cwd, *_, **__):
        folder = Path(cwd)
        flags = dict(argument.partition("=")[::2] for argument in command[2:])
        said = b""
        if command[1] == "plan":
            with zipfile.ZipFile(flags["-out"], "w") as saved:
                saved.writestr("document", json.dumps(self._plan(folder, flags.get("-target"))))
                saved.writestr("tfstate", _state_text(self.cloud))
        elif command[1] == "show":
            said = zipfile.ZipFile(command[-1]).read("document")
        elif command[1] == "apply":
            self._apply(folder, json.loads(zipfile.ZipFile(command[-1]).read("document")))
        elif command[1:3] == ["state", "pull"]:
            said = (folder / _STATE).read_bytes()
        elif command[1:3] == ["state", "push"]:
            (folder / _STATE).write_bytes(Path(command[-1]).read_bytes())
        return process.ProcessResult(0, said, "")

    def state(self, folder):
        entries = json.loads((folder / _STATE).read_text())["resources"]
        return {f"{e['type']}.{e['name']}": e["instances"][0]["attributes"] for e in entries}

    def _plan(self, folder, target):
        code = json.loads((folder / "main.tf.json").read_text())["resource"]
        planned = []
        for address, recorded in self.state(folder).items():
            kind, _, name = address.partition(".")
            block = dict(code[kind][name])
            ignored = block.pop("lifecycle", {}).get("ignore_changes", ())
            live = self.cloud[address]
            kept = {entry.replace("[", ".").partition(".")[0] for entry in ignored}
            declared = live | {name: value for name, value in block.items() if name not in kept}
            if target in (None, address):
                planned.append(resource(address, live, recorded, declared, code=block))
            elif address == _TABLE:  # a dependency of all, which is read and not written
                planned.append(resource(address, live, recorded, code=block))
        held = [one["change"] | {"values": one["change"]["change"]["before"]} for one in planned]
        return plan(*planned, prior_state={"values": {"root_module": {"resources": held}}})

    def _apply(self, folder, document):
        written = {e["address"]: e["change"]["after"] for e in document["resource_changes"]}
        self.cloud |= written
        (folder / _STATE).write_text(_state_text(self.state(folder) | written))


class GuardMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        scratch = Path(tempfile.mkdtemp()).resolve()
        self._exits = ExitStack()
        self._exits.callback(shutil.rmtree, scratch)
        store = self._exits.enter_context(Store(f"sqlite:///{scratch}/store.db"))
        self.project = Project(scratch / "estate", Config.model_validate(_CONFIG), store)
        self.folder = scratch / "estate/app"
        self.folder.mkdir(parents=True)
        self.cloud = {}
        self.engine = Engine(self.cloud)
        self._exits.enter_context(mock.patch.object(process, "run", self.engine.run))
        self._exits.enter_context(
            mock.patch.object(ChildReader, "read", lambda *_: ChildReadResult())
        )

    def teardown(self):
        self._exits.close()

    @initialize(
        applied=st.tuples(*[choices] * len(SETTINGS)), moved=st.tuples(*[choices] * len(SETTINGS))
    )
    def deploy_and_drift(self, applied, moved):
        code = {}
        for setting, number in zip(SETTINGS, applied, strict=True):
            kind, _, name = setting.address.partition(".")
            self.cloud.setdefault(setting.address, {"id": name})
            self.change_by_hand(setting, number)
            block = code.setdefault(kind, {}).setdefault(name, {})
            block[setting.attribute] = self._live(setting)
        (self.folder / "main.tf.json").write_text(json.dumps({"resource": code}))
        self.refresh()
        self._drift()
        # Hypothesis favours equal and small numbers, which should not mean an estate with no drift.
        for setting, number, step in zip(SETTINGS, applied, moved, strict=True):
            self.change_by_hand(setting, number + step + 1)

    @rule(setting=st.sampled_from(SETTINGS), number=choices)
    def change_by_hand(self, setting, number):
        value, _ = _pick(setting.choices, number)
        self.cloud[setting.address] = self.cloud[setting.address] | {setting.attribute: value}

    @rule()
    def refresh(self):
        (self.folder / _STATE).write_text(_state_text(self.cloud))

    @rule(pick=choices, part=st.none() | choices)
    def revert_as_a_person(self, pick, part):
        if drift := self._drift():
            finding = _pick(drift, pick)
            attributes = () if part is None else (_pick(finding.changes, part).attribute,)
            request = RemedyRequest("lee", "test", apply=True, attributes=attributes)
            self._check("a person", lambda: revert(self.project, finding.id, request))

    @rule()
    def heal(self):
        self._drift()
        self._check("automation", lambda: auto_heal.heal(self.project))

    def _check(self, who, write):
        before = [self._live(setting) for setting in SETTINGS]
        recorded = self.engine.state(self.folder)
        with suppress(TrueupError):
            write()
        state = self.engine.state(self.folder)
        for setting, old in zip(SETTINGS, before, strict=True):
            address, attribute, new = setting.address, setting.attribute, self._live(setting)
            if new == old:
                is_kept = state[address][attribute] == recorded[address][attribute]
                assert is_kept, f"guard: the state took in the drift of {attribute}"
                continue
            WRITES[who] += 1
            added = setting.risks(new) - setting.risks(old)
            assert not added, f"guard: {who} wrote {address}.{attribute}, and added {added}"
            is_allowed = who != "automation" or setting.may_be_automatic
            assert is_allowed, f"guard: automation wrote {attribute}, whose direction is unknown"

    def _live(self, setting):
        return self.cloud[setting.address][setting.attribute]

    def _drift(self):
        found = scan(self.project, ScanOptions(only=frozenset({"app"}))).findings
        return [finding for finding in found if finding.kind is Kind.CHANGED]
