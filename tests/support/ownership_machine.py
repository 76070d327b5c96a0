"""Random histories of a shared cloud, with the rules of ownership checked after every step.

trueup runs whole, on the platform team's clone, with real git. The engine's process and boto's
clients are replaced by the model in `organisation`.
"""

import shutil
import tempfile
from collections import Counter
from contextlib import ExitStack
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

from tests.support.organisation.cloud import (
    ACCOUNTS,
    PRIVATE,
    PUBLIC,
    REGIONS,
    Client,
    Cloud,
    Slot,
)
from tests.support.organisation.teams import APP, PLATFORM, Repository, Team, run_engine
from trueup.aws.client import AwsClients
from trueup.config.schema import Config
from trueup.integrations import process
from trueup.model.drift.finding import Kind
from trueup.model.estate.partitions import COMMERCIAL
from trueup.model.remedies.refusal import Guard
from trueup.project import Project
from trueup.remedy.cloud.revert import revert
from trueup.remedy.request import RemedyRequest
from trueup.scan.run import scan
from trueup.sources.options import ScanOptions
from trueup.store.database import Store
from trueup.store.drift import findings

STEPS = Counter()  # over all runs in this process, by what was done
_CONFIG = Config.model_validate(
    {
        "engine": "tofu",
        "inventory": {"enabled": False},
        "attribution": {"enabled": False},
        "cloudformation": {"detect_drift": False},
        "config_rules": False,
        "rules": [{"match": {"kind": "attached"}, "remedy": "auto"}],
        "remedies": {"max_per_account": 1000, "max_repeats": 1000},
    }
)
_ADMINISTRATOR = "arn:aws:iam::aws:policy/AdministratorAccess"
_POLICIES = [Slot(account, region) for account in ACCOUNTS for region in REGIONS]
_SLOTS = [*_POLICIES, *(Slot(account, None, _ADMINISTRATOR) for account in ACCOUNTS)]
# A person overrides whatever is not about ownership, so that only that stands in the way.
_OVERRIDES = frozenset(guard.value for guard in Guard if guard.value != "owner")
slots = st.sampled_from(_SLOTS)
policies = st.sampled_from(_POLICIES)
principals = st.sampled_from([PUBLIC, PRIVATE])


def run_histories(number, round_seed):
    """Raises AssertionError, with the history in its notes, if a rule is broken."""
    limits = settings(
        max_examples=number,
        stateful_step_count=25,
        phases=[Phase.generate],
        report_multiple_bugs=False,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(round_seed)(lambda: OwnershipMachine()), settings=limits)


@cache
def _new_clone_and_store():
    """Made once and copied for each history."""
    folder = tempfile.TemporaryDirectory()
    Repository(Path(folder.name, "clone")).create()
    with Store(f"sqlite:///{folder.name}/store.db"):
        return folder


def _slot_of(finding):
    if finding.child.family == "repository_policy":
        return Slot(finding.account, finding.region)
    return Slot(finding.account, None, finding.child.key)


class OwnershipMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self._exits = ExitStack()
        scratch = Path(self._exits.enter_context(tempfile.TemporaryDirectory())).resolve()
        shutil.copytree(_new_clone_and_store().name, scratch, dirs_exist_ok=True)
        self.cloud = Cloud()
        self.repository = Repository(scratch / "clone")
        self.teams = {name: Team(name, self.cloud) for name in (PLATFORM, APP)}
        store = self._exits.enter_context(Store(f"sqlite:///{scratch}/store.db"))
        self.project = Project(self.repository.root, _CONFIG, store)
        self.unresolved = {}  # the attached findings after the last step, by id
        self._stand_in()

    def teardown(self):
        self._exits.close()

    def _stand_in(self):
        real_run = process.run

        def run(command, cwd, *more, **named):
            if command[0] == "git":
                return real_run(command, cwd, *more, **named)
            output = run_engine(self.cloud, self.teams[PLATFORM], command[1:], Path(cwd))
            return process.ProcessResult(0, output, "")

        def client(_, account, service, region, **__):
            return Client(self.cloud, account, region)

        replaced = {
            (process, "run"): run,
            (AwsClients, "client"): client,
            (AwsClients, "client_at"): lambda *_: Client(self.cloud, None, None),
            (AwsClients, "partition"): lambda *_: COMMERCIAL,
            (AwsClients, "verify"): lambda *_: REGIONS[0],
        }
        for (owner, name), stand_in in replaced.items():
            self._exits.enter_context(mock.patch.object(owner, name, stand_in, create=True))

    # What is true in the model

    def _owned(self):
        held = {slot for team in self.teams.values() for slot in team.holds}
        making = {team.making[0] for team in self.teams.values() if team.making}
        return held | making | set(self.cloud.stacks.values())

    def _by_hand(self):
        deployed = self.repository.code["main"]
        unowned = self.cloud.children.keys() - self._owned()
        return {slot for slot in unowned if deployed.get(slot) != self.cloud.children[slot]}

    def _is_applying(self):
        return any(team.making for team in self.teams.values())

    # In the console

    @initialize(slot=policies, other=slots)
    def begin_with_drift(self, slot, other):
        self.add_by_hand(slot, PUBLIC)
        self.add_by_hand(other, PUBLIC)
        self.scan_the_clone(only=False)

    @rule(slot=slots, principal=principals)
    def add_by_hand(self, slot, principal):
        if slot not in self._owned():
            self.cloud.children[slot] = True if slot.policy_arn else principal

    # Other owners

    @rule(slot=slots, principal=principals, scans=st.booleans(), ends=st.booleans())
    def the_other_team_applies(self, slot, principal, scans, ends):
        team = self.teams[APP]
        if not team.making and slot not in self._owned():
            team.begin_apply(slot, True if slot.policy_arn else principal)
            if ends:
                team.end_apply()
        if scans:
            self.scan_the_clone(only=ends)

    @precondition(lambda self: self._is_applying())
    @rule()
    def applies_end(self):
        for team in self.teams.values():
            if team.making:
                team.end_apply()

    @precondition(lambda self: self.teams[APP].holds and not self.teams[APP].making)
    @rule()
    def the_other_team_lets_go(self):
        self.teams[APP].forget(next(iter(self.teams[APP].holds)))

    @rule(place=policies)
    def deploy_a_stack(self, place):
        arn = f"arn:aws:iam::{place.account}:policy/from-{place.region}"
        slot = self.cloud.stacks[place[:2]] = Slot(place.account, None, arn)
        self.cloud.children[slot] = True
        self.scan_the_clone(only=True)

    # The platform team

    @rule(pick=st.integers(0, 3), principal=principals, on_a_branch=st.booleans())
    def declare_a_policy(self, pick, principal, on_a_branch):
        """Mostly over one that was made by hand, since that is where code could hide drift."""
        drifted = [slot for slot in _POLICIES if slot in self._by_hand()] or _POLICIES
        slot = drifted[pick % len(drifted)]
        if on_a_branch != (self.repository.branch == "feature"):
            self.repository.switch()
        if slot not in self._owned():
            self.repository.declare(slot, principal)
        self.scan_the_clone(only=False)

    @precondition(lambda self: self.repository.branch == "feature")
    @rule()
    def go_back_to_main(self):
        self.repository.switch()

    @precondition(lambda self: self.repository.code["main"].keys() - self._owned())
    @rule()
    def the_pipeline_applies(self):
        deployed = self.repository.code["main"]
        slot = min(deployed.keys() - self._owned())
        if not self.teams[PLATFORM].making:
            self.teams[PLATFORM].begin_apply(slot, deployed[slot])

    # With trueup

    @rule(only=st.booleans())
    def scan_the_clone(self, only):
        result = scan(self.project, ScanOptions(only=frozenset([PLATFORM]) if only else None))
        STEPS["scans"] += 1
        assert not [entry for entry in result.coverage if entry.status == "failed"], result.coverage
        if self._is_applying():
            STEPS["scans during an apply"] += 1
        elif self.repository.branch == "main":
            reported = {_slot_of(f) for f in result.findings if f.kind is Kind.ATTACHED}
            missed = self._by_hand() - reported
            assert not missed, f"rule 1: the scan lacks {missed}"
            stale = reported & self._owned()
            assert only or not stale, f"rule 2: {stale} has an owner, and is still reported"
        else:
            STEPS["scans of a branch"] += 1

    @precondition(lambda self: self.unresolved)
    @rule(pick=st.integers(0, 5), taken=st.booleans(), ends=st.booleans(), is_blind=st.booleans())
    def remove_a_child(self, pick, taken, ends, is_blind):
        """Another team may have taken it over since the scan, in a bucket that cannot be listed."""
        finding = list(self.unresolved.values())[pick % len(self.unresolved)]
        slot = _slot_of(finding)
        team = self.teams[APP]
        if taken and slot in self._by_hand() and not team.making:
            team.begin_apply(slot, self.cloud.children[slot])
            if ends:
                team.end_apply()
        before = dict(self.cloud.children)
        request = RemedyRequest("lee", "test", True, overrides=_OVERRIDES)
        if is_blind:
            request = RemedyRequest("trueup", "test", True, unattended=True)
        self.cloud.denies_listing = is_blind
        revert(self.project, finding.id, request)
        self.cloud.denies_listing = False
        removed = before.keys() - self.cloud.children.keys()
        assert removed <= {slot}, f"rule 4: it also removed {removed}"
        assert not removed & self._owned(), f"rule 4: it removed {slot}, which has an owner"
        assert not (removed and is_blind), "rule 4: automation removed a child without a search"
        assert not (removed and self.teams[PLATFORM].making), "rule 4: it wrote during an apply"
        STEPS["children removed" if removed else "reverts refused"] += 1

    @invariant()
    def findings_follow_ownership(self):
        with self.project.store.read() as connection:
            attached = [f for f in findings.unresolved(connection) if f.kind is Kind.ATTACHED]
        current = {finding.id: finding for finding in attached}
        for name in current.keys() - self.unresolved.keys():
            finding = current[name]
            says_so = "not searched" in (finding.note or "")
            is_owned = _slot_of(finding) in self._owned()
            assert says_so or not is_owned, f"rule 2: a false alarm on {_slot_of(finding)}"
        for name in self.unresolved.keys() - current.keys():
            slot = _slot_of(self.unresolved[name])
            assert slot not in self._by_hand(), f"rule 2: {slot} was resolved, and is still live"
            STEPS["findings resolved"] += 1
        self.unresolved = current
        STEPS["steps"] += 1
