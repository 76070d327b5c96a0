"""`decide` says whether a write of one tag on one resource would survive the next apply."""

from collections.abc import Sequence
from dataclasses import dataclass

from trueup.model.drift.finding import Tool
from trueup.model.estate.tags import SingleTag, TagOutcome, TagOwnership, Tags, find_key

_STACK_TAG = "aws:cloudformation:stack-name"


@dataclass(frozen=True, slots=True)
class ManifestEntry:
    """What one manifest says about a resource."""

    tool: Tool
    ownership: TagOwnership
    stale: str | None = None  # why that may be out of date


def decide(
    key: str, live: Tags, owners: Sequence[ManifestEntry], single_tags: Sequence[SingleTag] = ()
) -> tuple[TagOutcome, str]:
    if (spelled := find_key(live, key)) is not None:
        other = f" as {spelled}" if spelled != key else ""
        return TagOutcome.PRESENT, f"already there{other}" + (
            "" if live[spelled] else ", and empty"
        )
    for single in single_tags:
        if single.key.casefold() == key.casefold():
            return TagOutcome.PIPELINE, f"{single.address} declares it; its next apply writes it"
    managers = [owner for owner in owners if owner.tool is not Tool.INVENTORY]
    if _STACK_TAG in live and not managers:
        return _by_stack(live[_STACK_TAG])
    if not owners:
        return TagOutcome.UNKNOWN, "no scan or manifest says who manages it"
    answers = [_by_one(key, owner) for owner in managers or owners]
    # Where two workspaces hold one resource, both must leave the key alone.
    order = (TagOutcome.UNKNOWN, TagOutcome.PIPELINE, TagOutcome.CODE_CHANGE, TagOutcome.WRITE)
    return min(answers, key=lambda answer: order.index(answer[0]))


def _by_one(key: str, owner: ManifestEntry) -> tuple[TagOutcome, str]:
    code = owner.ownership
    if owner.stale:
        return TagOutcome.UNKNOWN, owner.stale
    if owner.tool is Tool.INVENTORY and not code.unknown:
        return TagOutcome.WRITE, "in no state or stack"
    if owner.tool is Tool.CLOUDFORMATION:
        return _by_stack(code.resource.workspace or "its stack")
    ignored = key in code.ignored or key.startswith(code.ignored_prefixes)
    if find_key(code.declared, key) is not None:
        if ignored:
            return TagOutcome.PIPELINE, "the code both declares and ignores it; drop one of the two"
        return TagOutcome.PIPELINE, "the code declares it; the next apply writes it"
    if code.unknown:
        return TagOutcome.UNKNOWN, code.unknown
    if ignored:
        return TagOutcome.WRITE, "the code does not declare it, and ignores it"
    if code.doubt:
        return TagOutcome.UNKNOWN, code.doubt
    if owner.tool is Tool.PULUMI:
        return TagOutcome.CODE_CHANGE, (
            "an update after a refresh would remove it; add it to the resource's tags, or to "
            "the provider's ignoreTags"
        )
    return TagOutcome.CODE_CHANGE, (
        "the next apply would remove it; add it to the resource's tags, or to the provider's "
        "ignore_tags"
    )


def _by_stack(name: str) -> tuple[TagOutcome, str]:
    return TagOutcome.CODE_CHANGE, (
        f"CloudFormation would report it as drift, and an update may drop it; add it to the "
        f"template or the tags of {name}"
    )
