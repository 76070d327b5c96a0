"""Random histories of an estate, with the first five safety rules checked after every step.

trueup runs whole, from discovery to the store. Only the engine's process and boto's clients are
replaced, by the model in `world`.
"""

import json
import shutil
import tempfile
from collections import Counter
from contextlib import ExitStack
from datetime import timedelta
from functools import cache
from pathlib import Path
from unittest import mock

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.support.world.cloud import ACCOUNT, REGION, Client
from tests.support.world.code import PATHS, TYPE
from tests.support.world.engine import EngineFailure, settings_in
from tests.support.world.estate import World
from trueup.aws.client import AwsClients, AwsError
from trueup.aws.services import LISTINGS
from trueup.config.schema import Config
from trueup.integrations import process
from trueup.model.access import Principal, Role
from trueup.model.clock import now
from trueup.model.drift.change_records import records_of, revision
from trueup.model.drift.decision import Action
from trueup.model.drift.finding import Kind, Status
from trueup.model.drift.scan import CoverageStatus
from trueup.model.errors import TrueupError
from trueup.model.estate.partitions import COMMERCIAL
from trueup.project import Project
from trueup.remedy.actions import run_remedy
from trueup.remedy.request import RemedyRequest, Result
from trueup.scan.gate.run import gate, read_saved_plans
from trueup.scan.run import scan
from trueup.sources.options import ScanOptions
from trueup.store.database import Store
from trueup.store.drift import findings
from trueup.triage.decide import acknowledge as acknowledge
from trueup.triage.suppressions import exceptions
from trueup.triage.suppressions.baseline import changes as baseline

STEPS = Counter()  # over all runs in this process, by what was done
_INVENTORY = f"inventory:{ACCOUNT}/{REGION}"
_PERSON = Principal("approver", Role.APPROVER)
DECISIONS = (Status.ACKNOWLEDGED, Status.EXCEPTED, Status.BASELINED)
_CONFIG = Config.model_validate(
    {
        "engine": "tofu",
        "jobs": 1,
        "inventory": {"exclude_types": [name for name in LISTINGS if name != TYPE]},
        "attribution": {"enabled": False},
        "config_rules": False,
        "remedies": {"max_per_account": 1000, "max_repeats": 1000},
    }
)
# Each gate, by where it is, with what stands there when it is taken away.
GATES = {
    "rule 1: the rest is accounted for": (
        "trueup.scan.coverage.account_for_the_rest",
        lambda *_: [],
    ),
    "rule 2: proof": ("trueup.scan.proof.proves", lambda *_: True),
    "rule 3: copies to write to": (
        "trueup.terraform.engine.working_copy.WorkingCopy.detach_if_it_writes",
        lambda *_: None,
    ),
    "rule 4: applied before": (
        "trueup.remedy.cloud.revert.unapplied_value_objections",
        lambda *_: [],
    ),
    "rule 5: still as it was shown": (
        "trueup.triage.suppressions.matcher.require_unchanged",
        lambda *_: None,
    ),
    "rule 5: covers only what was seen": (
        "trueup.triage.suppressions.matcher.covers",
        lambda seen, *_, **__: seen is not None,
    ),
}
picks = st.integers(0, 11)
paths = st.sampled_from(PATHS)
values = st.sampled_from(["red", "green", "blue", "grey"])
ports = st.sampled_from([22, 3389])


@cache
def _empty_store():
    with tempfile.TemporaryDirectory() as folder:
        with Store(f"sqlite:///{folder}/empty.db"):
            pass
        return Path(folder, "empty.db").read_bytes()


def _pick(choices, number):
    choices = list(choices)
    return choices[number % len(choices)]


def facts_of(finding):
    """What a finding says is in the cloud, as the model's cells."""
    if finding.kind is Kind.ATTACHED:
        return {(finding.resource_id, "ingress", finding.child.value["from_port"])}
    if finding.kind is Kind.CHANGED:
        return {(finding.resource_id, change.path, change.live) for change in finding.changes}
    return {(finding.resource_id, finding.kind, None)}


def run_histories(number, round_seed, shrink=True):
    """Raises AssertionError, with the history in its notes, if a rule is broken."""
    limits = settings(
        max_examples=number,
        stateful_step_count=50,
        phases=[Phase.generate, Phase.shrink] if shrink else [Phase.generate],
        report_multiple_bugs=False,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(round_seed)(lambda: SafetyMachine()), settings=limits)


def broken_without(gate_name):
    """What goes wrong first, with one gate taken away."""
    with mock.patch(*GATES[gate_name]):
        try:
            run_histories(1200, round_seed=1, shrink=False)
        except AssertionError as failure:
            return str(failure).splitlines()[0]
    return "nothing"


class SafetyMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self._scratch = Path(tempfile.mkdtemp()).resolve()
        self.world = World(self._scratch / "estate")
        (self._scratch / "store.db").write_bytes(_empty_store())
        self._exits = ExitStack()
        self._exits.callback(shutil.rmtree, self._scratch)
        store = self._exits.enter_context(Store(f"sqlite:///{self._scratch}/store.db"))
        self.project = Project(self.world.root, _CONFIG, store)
        self._stand_in()
        self.unresolved = {}  # by id, after the last step
        self.pages = []  # findings as a person once saw them
        self.adopted = set()  # values on which the code and the cloud have agreed
        self.seen_and_kept = set()  # facts that a person saw and then decided to keep

    def teardown(self):
        self._exits.close()

    def _stand_in(self):
        client = Client(self.world.cloud)
        replaced = {
            (process, "run"): self._run_engine,
            (AwsClients, "client"): lambda *_, **__: client,
            (AwsClients, "account_of"): lambda *_: ACCOUNT,
            (AwsClients, "partition"): lambda *_: COMMERCIAL,
            (AwsClients, "verify"): self._sign_in,
        }
        for (owner, name), stand_in in replaced.items():
            self._exits.enter_context(mock.patch.object(owner, name, stand_in))

    def _sign_in(self, account):
        if self.world.cloud.refuses_sign_in:
            raise AwsError(f"no credentials reach account {account}")
        return REGION

    def _run_engine(self, command, cwd, *_, **__):
        try:
            return process.ProcessResult(0, self.world.engine.run(command[1:], Path(cwd)), "")
        except EngineFailure as failure:
            return process.ProcessResult(1, b"", f"Error: {failure}")

    @initialize(watched=st.booleans(), path=paths)
    def deploy(self, watched, path):
        """It starts with drift of each kind, so that few histories are spent on a quiet estate."""
        for _ in range(3):
            self.world.declare(dict.fromkeys(PATHS, "red"))
        self.world.apply()
        if watched:
            self._scan(ScanOptions())
        self.change_by_hand(0, path, "grey")
        self.open_or_close_a_port(1, 22)
        self.delete_by_hand(2)
        self.create_by_hand()
        self._scan(ScanOptions())

    # In the console

    @precondition(lambda self: self.world.cloud.groups)
    @rule(pick=picks, path=paths, value=values)
    def change_by_hand(self, pick, path, value):
        _pick(self.world.cloud.groups.values(), pick).settings[path] = value

    @precondition(lambda self: self.world.cloud.groups)
    @rule(pick=picks, port=ports)
    def open_or_close_a_port(self, pick, port):
        _pick(self.world.cloud.groups.values(), pick).ports ^= {port}

    @precondition(lambda self: len(self.world.cloud.groups) > 2)
    @rule(pick=picks)
    def delete_by_hand(self, pick):
        del self.world.cloud.groups[_pick(self.world.cloud.groups, pick)]

    @precondition(lambda self: len(self.world.cloud.groups) < 5)
    @rule()
    def create_by_hand(self):
        self.world.create_by_hand(dict.fromkeys(PATHS, "red"))

    # In the repository and its pipeline

    @rule(pick=picks, path=paths, value=values)
    def edit_the_code(self, pick, path, value):
        self.world.edit(_pick(self.world.code.blocks, pick), path, value)

    @rule(pick=picks)
    def add_or_remove_a_block(self, pick):
        if len(self.world.code.blocks) > 2:
            self.world.undeclare(_pick(self.world.code.blocks, pick))
        else:
            self.world.declare(dict.fromkeys(PATHS, "red"))

    @rule(pick=picks, with_moved_block=st.booleans())
    def rename_a_block(self, pick, with_moved_block):
        self.world.rename(_pick(self.world.code.blocks, pick), with_moved_block)

    @rule()
    def rename_the_folder(self):
        self.world.rename_folder()

    @precondition(lambda self: len(self.world.code.blocks) > 2 and len(self.world.state) > 2)
    @rule(pick=picks)
    def remove_from_the_state(self, pick):
        self.world.remove_from_state(_pick(self.world.state, pick))

    @rule()
    def refresh(self):
        self.world.apply(refresh_only=True)

    @rule()
    def apply(self):
        """The gate must have named each finding that the apply then undoes."""
        world = self.world
        file = self._scratch / "plan.json"
        file.write_text(json.dumps(world.engine.plan(world.folder)))
        before = world.cloud.cells()
        world.apply()
        gone = before - world.cloud.cells()
        if undone := {finding.id for finding in self._drift() if facts_of(finding) & gone}:
            named = {
                drift.finding.id
                for drift in gate(self.project, read_saved_plans(self.project.root, file)).undone
            }
            assert undone <= named, f"gate: it did not name {undone - named}"
            STEPS["applies that undid drift"] += 1

    # With trueup

    @rule(quick=st.booleans())
    def scan_everything(self, quick):
        self._scan(ScanOptions(quick=quick))

    @rule(broken=st.sampled_from(["nothing", "engine", "lists", "sign-in"]), only=st.booleans())
    def scan_with_a_failed_read(self, broken, only):
        self.world.engine.fails = broken == "engine"
        self.world.cloud.refuses_lists = broken == "lists"
        self.world.cloud.refuses_sign_in = broken == "sign-in"
        self._scan(ScanOptions(only=frozenset([self.world.folder.name]) if only else None))
        self.world.engine.fails = False
        self.world.cloud.refuses_lists = False
        self.world.cloud.refuses_sign_in = False

    @precondition(lambda self: self._drift())
    @rule(pick=picks, path=paths, value=values)
    def change_a_drifted_group_and_scan(self, pick, path, value):
        if group := self.world.cloud.groups.get(_pick(self._drift(), pick).resource_id):
            group.settings[path] = value
        self._scan(ScanOptions())

    @precondition(lambda self: self.world.cloud.groups)
    @rule(pick=picks, path=paths, value=values)
    def change_one_group_and_scan_quickly(self, pick, path, value):
        """After a scan that is up to date, that leads to a targeted plan."""
        self.change_by_hand(pick, path, value)
        self._scan(ScanOptions(quick=True))

    @precondition(lambda self: self._drift())
    @rule(pick=picks)
    def open_a_page(self, pick):
        self.pages.append(_pick(self._drift(), pick))

    @precondition(lambda self: self._drift() or self.pages)
    @rule(pick=picks, how=st.sampled_from(DECISIONS), meanwhile=st.none() | values)
    def decide(self, pick, how, meanwhile):
        """From a page that may have been open for a long time."""
        page = self.pages.pop(0) if self.pages else _pick(self._drift(), pick)
        if meanwhile and (group := self.world.cloud.groups.get(page.resource_id)):
            group.settings[_pick(PATHS, pick)] = meanwhile
            self._scan(ScanOptions())
        asked = (self.project, _PERSON, page.id)
        try:
            if how is Status.EXCEPTED:
                until = now() + timedelta(days=1)
                exceptions.add(*asked, until, "test", (), [revision(page)])
            elif how is Status.BASELINED:
                done = baseline.accept(*asked[:2], [page], "test", in_file=False).done
                if not done:
                    return
            else:
                acknowledge(*asked, "test", [revision(page)])
        except TrueupError:
            return
        self.seen_and_kept |= facts_of(page)
        STEPS["decisions taken"] += 1

    @precondition(lambda self: self._drift())
    @rule(pick=picks, apply=st.sampled_from([True, True, False]), edit=st.none() | values)
    def revert(self, pick, apply, edit):
        """Rule 4: a fix writes only what its preview showed, and what was applied before."""
        finding = _pick(self._drift(), pick)
        label = (finding.address or "").partition(".")[2]
        if edit and label in self.world.code.blocks:
            self.world.edit(label, _pick(PATHS, pick), edit)
        cloud = self.world.cloud
        applied = self.world.engine.applied | self.adopted
        before = cloud.cells()
        request = RemedyRequest(_PERSON.name, "test", apply, overrides=frozenset({"exception"}))
        try:
            outcome = run_remedy(self.project, _PERSON, finding.id, Action.REVERT, request)
        except TrueupError:
            assert cloud.cells() == before
            return
        written = cloud.cells() - before
        removed = before - cloud.cells()
        if not apply or outcome.result is Result.REFUSED:
            assert not written | removed, "rule 4: a dry run or a refusal changed the cloud"
        shown = "\n".join(outcome.proposal.lines)
        for group_id, path, value in written:
            name = cloud.groups[group_id].name
            assert (name, path, value) in applied, f"rule 4: {value} was never applied"
            assert json.dumps(value) in shown, f"rule 4: the preview did not show {value}"
        unshown = removed - facts_of(outcome.proposal.finding)
        assert not unshown, f"rule 4: it also changed {unshown}"
        STEPS["reverts that wrote"] += bool(written | removed)

    def _drift(self):
        """Hypothesis favours small picks, so the kinds that can be reverted come first."""
        kinds = (Kind.CHANGED, Kind.ATTACHED, Kind.DELETED, Kind.UNMANAGED)
        return [f for kind in kinds for f in self.unresolved.values() if f.kind is kind]

    def _scan(self, options):
        world = self.world
        before = (world.cloud.cells(), world.files(), world.engine.locks_taken)
        targeted_before = world.engine.targeted_plans
        result = scan(self.project, options)
        after = (world.cloud.cells(), world.files(), world.engine.locks_taken)
        assert before == after, "rule 3: a scan changed the cloud or the tree, or took a lock"
        STEPS["scans"] += 1
        STEPS["scans with a targeted plan"] += world.engine.targeted_plans > targeted_before
        statuses = {entry.target: entry.status for entry in result.coverage}
        own = statuses[world.folder.name]
        if world.engine.fails:
            assert (own, result.exit_code()) == (CoverageStatus.FAILED, 1), "rule 1: failed plan"
        if world.cloud.refuses_lists and options.only is None and own is not CoverageStatus.FAILED:
            listed = statuses.get(_INVENTORY)
            assert listed is not CoverageStatus.CHECKED, "rule 1: a denied list counts as checked"
        if options.only is None:
            with self.project.store.read() as connection:
                left_out = findings.unresolved_ids(connection, [_INVENTORY])
            left_out -= {finding.id for finding in result.findings}
            assert not left_out, "rule 1: the report leaves out findings that were not checked"
        if own is CoverageStatus.CHECKED:
            reported = set().union(*map(facts_of, result.findings))
            missed = self._plain_drift() - reported
            assert not missed, f"rule 1: {world.folder.name} is checked, and lacks {missed}"

    def _plain_drift(self):
        """What needs no history to be seen: open ports, and values that neither side has."""
        drift = set()
        for recorded in self.world.state.values():
            group_id = recorded["id"]
            group = self.world.cloud.groups.get(group_id)
            block = self.world.block_for(group_id)
            if group and block:
                drift |= {(group_id, "ingress", port) for port in group.ports}
                drift |= {
                    (group_id, path, value)
                    for path, value in group.settings.items()
                    if value not in (block.settings[path], settings_in(recorded)[path])
                }
        return drift

    @invariant()
    def findings_keep_the_rules(self):
        STEPS["steps"] += 1
        with self.project.store.read() as connection:
            current = {finding.id: finding for finding in findings.unresolved(connection)}
        for earlier in self.unresolved.values():
            if earlier.id in current:
                self._check_it_is_the_same(earlier, current[earlier.id])
            else:
                self._check_it_is_over(earlier)
                STEPS["findings resolved"] += 1
        self.unresolved = current
        self._check_none_is_doubled()
        for finding in current.values():
            if finding.status in DECISIONS and finding.kind is not Kind.DELETED:
                unseen = facts_of(finding) - self.seen_and_kept
                assert not unseen, f"rule 5: nobody saw {unseen}, and it is {finding.status}"

    @invariant()
    def note_what_is_adopted(self):
        """No apply ever writes a value that the code took from the cloud. It counts as applied."""
        for group_id, path, value in self.world.cloud.cells():
            block = self.world.block_for(group_id)
            if block and block.settings.get(path) == value:
                self.adopted.add((block.name, path, value))

    def _check_it_is_the_same(self, earlier, finding):
        if earlier.kind not in (Kind.DELETED, Kind.UNAPPLIED):
            assert earlier.resource_id == finding.resource_id, "rule 2: an id changed its object"
        ages = {record.key: record.first_seen for record in records_of(earlier)}
        for record in records_of(finding):
            age = ages.get(record.key, record.first_seen)
            assert record.first_seen == age, "rule 2: a change lost its age"

    def _check_it_is_over(self, finding):
        """Rule 2: what has been resolved is right, gone or declared."""
        world = self.world
        block = world.block_for(finding.resource_id)
        if finding.kind is Kind.UNMANAGED:
            still_there = finding.resource_id in world.cloud.groups
            held = {recorded["id"] for recorded in world.state.values()}
            is_over = not still_there or finding.resource_id in held
        elif finding.kind is Kind.DELETED:
            name = world.cloud.names.get(finding.resource_id)
            wanted = any(block.name == name for block in world.code.blocks.values())
            is_over = not wanted or any(name == g.name for g in world.cloud.groups.values())
        else:
            live = facts_of(finding) & world.cloud.cells()
            is_over = all(block and block.settings.get(path) == value for _, path, value in live)
        assert is_over, f"rule 2: {finding.kind} {finding.address} was resolved, and is still live"

    def _check_none_is_doubled(self):
        subjects = Counter(
            (finding.kind, finding.resource_id, finding.child and finding.child.key)
            for finding in self._drift()
            if finding.resource_id
        )
        assert max(subjects.values(), default=1) == 1, "rule 2: one difference has two findings"
