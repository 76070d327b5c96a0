"""Pure guards on what a fix would do. `check_steps` gives their objections to its steps."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from trueup.aws.services import FAMILIES, row_for
from trueup.config.decisions import RemedyLimits
from trueup.model.access import UserAction
from trueup.model.drift.assessment import ACCESS_STAKES, Direction, Stake
from trueup.model.drift.finding import Change, Finding, Kind
from trueup.model.paths import names_in
from trueup.model.patterns import Attributes, fits_type
from trueup.model.remedies.fix import Effect, Step, brief
from trueup.model.remedies.refusal import Guard, Objection
from trueup.model.text import counted, join_truncated
from trueup.policy import harm
from trueup.policy.verdict import verdict_on_revert
from trueup.providers import provider_of, traits_of
from trueup.triage.available import available_actions

# For types with no row, from any provider, the name has to do.
_HOLDS_DATA = re.compile(
    r"(bucket|table|volume|disk|database|db|cluster|filesystem|file_system|storage_account|vault"
    r"|secret|key|stream|domain|repository|snapshot|queue|user_pool|instance|server|dataset)$"
)
_DETACHES_OTHERS = re.compile(r"^aws_iam_(policy_attachment|group_membership)$|_exclusive$")
_GUARDS = {Stake.EXPIRY: Guard.DATA, Stake.POWER: Guard.RESTART, Stake.CODE: Guard.ROLLBACK}
_KEPT_FOR_A_TIME = (Stake.LOGGING, Stake.RECOVERY, Stake.EXPIRY)
_EFFECTS = {"create": Effect.CREATE, "replace": Effect.REPLACE}


def foreseen_step(finding: Finding, changes: Sequence[Change]) -> Step:
    """The step that a revert of these changes would make, as far as a scan shows it."""
    effect = _EFFECTS.get(finding.action or "", Effect.UPDATE)
    if finding.kind is Kind.DELETED:
        effect = Effect.CREATE
    written = (c for c in finding.revertible(changes) if c.path)
    if finding.kind is Kind.CHANGED:  # an unset value goes back to the recorded one
        written = (c if c.planned else replace(c, declared=c.recorded) for c in written)
    return Step(str(finding.address), finding.resource_type, effect, tuple(written))


def check_steps(finding: Finding, steps: Sequence[Step], limits: RemedyLimits) -> list[Objection]:
    guards = (
        *(_scope, _destroy, _data, _direction, _protecting_child, _masked),
        *(_unread_value, _harm, _cautions, _exclusive),
    )
    found = [objection for step in steps for guard in guards for objection in guard(finding, step)]
    if len(steps) > limits.max_per_run:
        message = (
            f"this changes {counted(len(steps), 'resource')}, and the limit for one run is "
            f"{limits.max_per_run} (`remedies.max_per_run`)"
        )
        found.append(Objection(Guard.CAP, message))
    return found


def _scope(finding: Finding, step: Step) -> Iterator[Objection]:
    if step.address != finding.address:
        paths = join_truncated(dict.fromkeys(change.path for change in step.changes))
        detail = f" ({paths})" if paths else ""
        yield Objection(Guard.SCOPE, f"it would also {step.effect} {step.address}{detail}")
    elif step.beyond:
        message = (
            f"it would also make {counted(len(step.beyond), 'change')} to {step.address} that "
            f"this drift does not explain: {join_truncated(step.beyond, 6)}"
        )
        yield Objection(Guard.SCOPE, message)


def _destroy(finding: Finding, step: Step) -> Iterator[Objection]:
    if step.effect in (Effect.DESTROY, Effect.REPLACE):
        yield Objection(Guard.DESTROY, f"it would {step.effect} {step.address}")


def _data(finding: Finding, step: Step) -> Iterator[Objection]:
    if step.effect is Effect.UPDATE or not _holds_data(step.resource_type):
        return
    if step.effect is Effect.CREATE and step.address == finding.address:
        message = f"{step.address} held data and would come back empty; restore it from a backup"
        yield Objection(Guard.DATA, message)
    elif step.effect in (Effect.DESTROY, Effect.REPLACE):
        yield Objection(Guard.DATA, f"{step.address} holds data, which would be lost")


def _holds_data(resource_type: str) -> bool:
    row = row_for(resource_type)
    holds_data = traits_of(resource_type).holds_data
    if holds_data or (row.writes and (row.listing or row.children)):
        return holds_data
    return bool(_HOLDS_DATA.search(resource_type.lower())) and "route" not in resource_type


def _direction(finding: Finding, step: Step) -> Iterator[Objection]:
    """Grade the write, from the live value to the written one, as drift is graded."""
    if (made := step.creation) and made.direction is Direction.WORSE and made.stake:
        yield Objection(_guard_for(made.stake), f"making {step.address} again {made.stake.harm}")
    for change in step.changes:
        if stake := _at_stake(finding, step, change):
            is_less = stake in _KEPT_FOR_A_TIME and harm.is_an_amount(change)
            message = f"{_write(finding, change)} {stake.harm}; {_way_to_keep(finding)}"
            yield Objection(Guard.DOWNGRADE if is_less else _guard_for(stake), message)


def _at_stake(finding: Finding, step: Step, change: Change) -> Stake | None:
    verdict = verdict_on_revert(step.resource_type, change, finding.child)
    if verdict.direction is Direction.WORSE:
        return verdict.stake
    is_a_restart = any(map(harm.restarts, harm.by_field(change)))
    return Stake.POWER if is_a_restart and verdict.direction is not Direction.BETTER else None


def _guard_for(stake: Stake) -> Guard:
    if stake in ACCESS_STAKES:
        return Guard.EXPOSURE
    return _GUARDS.get(stake, Guard.PROTECTION)


def _write(finding: Finding, change: Change) -> str:
    if finding.child:
        return f"removing {finding.child.label}"
    if change.element and change.declared is None:
        return f"removing {brief(change.live)} from {change.path}"
    if change.element and change.live is None:
        return f"putting {brief(change.declared)} back into {change.path}"
    return f"changing {change.path} from {brief(change.live)} to {brief(change.declared)}"


def _way_to_keep(finding: Finding) -> str:
    can_adopt = UserAction.ADOPT in available_actions(finding) and not finding.obstacles.adopt
    if can_adopt:
        return f"`trueup adopt {finding.id}` keeps the live value"
    return "change the code to keep the live value"


def _protecting_child(finding: Finding, step: Step) -> Iterator[Objection]:
    child = finding.child
    family = FAMILIES.get(child.family) if child and step.changes else None
    if child and family and (protects := family.protects(child)):
        yield Objection(Guard.PROTECTION, f"{child.label} {protects}; {_way_to_keep(finding)}")


def _masked(finding: Finding, step: Step) -> Iterator[Objection]:
    """Nobody can see from a preview whether a masked value is the one that should be there."""
    old = "which may have been rotated since, so that its users would get the old one"
    if step.effect is Effect.CREATE and any(map(harm.holds_a_mask, step.labels)):
        yield Objection(Guard.ROLLBACK, f"{step.address} would get a masked value, {old}")
    if finding.child:  # its removal says itself whether a copy can be kept
        return
    for change in _fields(step):
        if harm.holds_a_mask(change.declared):
            yield Objection(Guard.ROLLBACK, f"{change.path} would get a masked value back, {old}")
        elif harm.holds_a_mask(change.live):
            message = f"{change.path} holds a masked value, of which no copy can be kept"
            yield Objection(Guard.IRREVERSIBLE, message)


def _unread_value(finding: Finding, step: Step) -> Iterator[Objection]:
    """An update sends again what the provider never reads back, such as an object's content."""
    if step.address != finding.address or all(c.attribute == "tags" for c in step.changes):
        return
    rows = provider_of(step.resource_type).write_only
    signs = {row.sign for row in rows if fits_type(row.types, step.resource_type)}
    for change in finding.changes:
        if change.path in signs and not change.planned:
            message = (
                f"its {change.path} shows that someone has written a value that no plan reads, "
                "and this update would write over that; keep a copy of it first"
            )
            yield Objection(Guard.ROLLBACK, message)


def _fields(step: Step) -> Iterator[Change]:
    return (field for whole in step.changes for field in harm.by_field(whole))


def _harm(finding: Finding, step: Step) -> Iterator[Objection]:
    keep = _way_to_keep(finding)
    for change in _fields(step):
        span = f"from {brief(change.live)} to {brief(change.declared)}"
        if harm.is_function_code(change):
            message = "it would replace code that was deployed outside; download that code first"
            yield Objection(Guard.ROLLBACK, message)
        elif harm.goes_down(change):
            yield Objection(Guard.DOWNGRADE, f"{change.path} would go down {span}; {keep}")
        elif harm.rolls_back(change):
            yield Objection(Guard.ROLLBACK, f"{change.path} would roll back {span}; {keep}")
        elif harm.cuts_capacity(change):
            message = f"{change.path} would go {span}, which may not carry the load; {keep}"
            yield Objection(Guard.CAPACITY, message)
        elif harm.is_controllers_rule(change):
            message = (
                f"a Kubernetes controller keeps this rule ({change.live['description']}), and "
                "removing it cuts traffic off; change the Service or Ingress instead"
            )
            yield Objection(Guard.CONTROLLER, message)


def _cautions(finding: Finding, step: Step) -> Iterator[Objection]:
    """What the provider's own table says that a revert must not do unasked."""
    for caution in provider_of(step.resource_type).cautions:
        about = Attributes(caution.attributes, caution.types)
        for change in _fields(step):
            names = names_in(change.path)
            is_removal = change.element and change.declared is None
            if about.covers(step.resource_type, names) and (
                is_removal or not caution.only_removals
            ):
                yield Objection(
                    caution.guard, f"{change.path} {caution.harm}: {brief(change.live)}"
                )


def _exclusive(finding: Finding, step: Step) -> Iterator[Objection]:
    if not _DETACHES_OTHERS.search(step.resource_type):
        return
    for change in step.changes:
        kept = change.declared if isinstance(change.declared, list) else [change.declared]
        live = change.live if isinstance(change.live, list) else [change.live]
        if lost := [brief(item) for item in live if item is not None and item not in kept]:
            holder = step.holder or step.address
            message = (
                f"{step.address} detaches all that it does not list, other people's too: "
                f"{join_truncated(lost, 20)} would be dropped from the {change.path} of {holder}"
            )
            yield Objection(Guard.EXCLUSIVE, message)
