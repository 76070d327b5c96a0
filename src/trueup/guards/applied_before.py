"""The gate for rule 4: a fix writes only values that were applied before. Nobody overrides it."""

from trueup.diff.normalise import UNKNOWN
from trueup.model.drift.finding import Finding, Kind
from trueup.model.remedies.fix import Fix, WrittenValue
from trueup.model.remedies.refusal import Objection, Stop
from trueup.model.text import join_truncated


def unapplied_value_objections(finding: Finding, fix: Fix) -> list[Objection]:
    """Object to each resource that would get a value for which there is no such record."""
    if fix.values is None:
        return [Objection(Stop.UNAPPLIED, "nothing says which values this would write")]
    unproven: dict[str, list[WrittenValue]] = {}
    for value in fix.values:
        if value.written not in value.applied:
            unproven.setdefault(value.address, []).append(value)
    return [
        Objection(Stop.UNAPPLIED, f"{_fault(address, values)}; {_way_on(finding, values)}")
        for address, values in unproven.items()
    ]


def _fault(address: str, values: list[WrittenValue]) -> str:
    paths = dict.fromkeys(
        f"{value.path} (not known until the apply)" if value.written == UNKNOWN else value.path
        for value in values
        if value.path
    )
    if not paths:
        return f"there is no record of what was applied to {address}"
    listed = join_truncated(paths)
    return f"there is no record that the code's value was ever applied to {address}: {listed}"


def _way_on(finding: Finding, values: list[WrittenValue]) -> str:
    if all(value.written == UNKNOWN for value in values):
        return "first revert or apply what it depends on"
    if finding.kind is Kind.HIDDEN:
        return "put the code back as it was applied, or lift the ignore and let your pipeline apply"
    return "put the code back as it was applied, or let your pipeline apply it"
