"""What automation may write: only changes that are known to be safe.

A change is safe if it is cosmetic, or if a table or a policy document shows that it only closes an
exposure or puts a protection back. Any other waits for a person, unless the rule that marks it
`auto` names its resource type and its attribute. Harmful changes are left to the plan guards,
which automation never overrides.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from trueup.config.policy import PolicySettings, Rule
from trueup.model.drift.assessment import Direction, Verdict
from trueup.model.drift.finding import Change, Finding, Kind, RemedyMode
from trueup.model.remedies.fix import Step
from trueup.model.remedies.refusal import Objection, Stop
from trueup.policy.classify import classify
from trueup.policy.verdict import verdict_on_revert


def not_known_safe(
    config: PolicySettings, finding: Finding, steps: Sequence[Step]
) -> Iterator[Objection]:
    for step in steps:
        if step.creation and _is_in_doubt(step.creation) and not _is_named(config, finding, ()):
            yield _waits(f"making {step.address} again", step, "kind: deleted")
        for change in step.changes:
            verdict = verdict_on_revert(step.resource_type, change, finding.child)
            if _is_in_doubt(verdict) and not _is_named(config, finding, (change,)):
                yield _waits(f"reverting {change.path}", step, f"attribute: {change.attribute}")


def _is_in_doubt(verdict: Verdict) -> bool:
    if verdict.direction is Direction.BETTER:
        return verdict.is_guess
    return verdict.direction is Direction.UNKNOWN


def _waits(write: str, step: Step, named: str) -> Objection:
    message = (
        f"trueup cannot tell whether {write} is safe, so it waits for a person; to automate it, "
        f"give an `auto` rule `match: {{resource_type: {step.resource_type}, {named}}}`"
    )
    return Objection(Stop.POLICY, message)


def _is_named(config: PolicySettings, finding: Finding, changes: tuple[Change, ...]) -> bool:
    """Whether the change would still be `auto` if only rules that name it could make it so."""
    rules = tuple(narrow for rule in config.rules for narrow in _by_name_only(rule))
    alone = replace(finding, changes=changes)
    return classify(alone, config.model_copy(update={"rules": rules})).remedy is RemedyMode.AUTO


def _by_name_only(rule: Rule) -> Iterator[Rule]:
    """Split an `auto` rule into the part that has no wildcard, and a `manual` rule for the rest."""
    if rule.remedy is not RemedyMode.AUTO:
        yield rule
        return
    match = rule.match
    types = tuple(name for name in match.resource_type if "*" not in name)
    attributes = tuple(path for path in match.attribute if "*" not in path.partition(".")[0])
    parts: list[dict[str, object]] = []
    if attributes:
        parts.append({"attribute": attributes})
    if Kind.DELETED in match.kind:
        parts.append({"kind": (Kind.DELETED,)})
    if types:
        for part in parts:
            narrowed = match.model_copy(update={"resource_type": types, **part})
            yield rule.model_copy(update={"match": narrowed})
    yield rule.model_copy(update={"remedy": RemedyMode.MANUAL})
