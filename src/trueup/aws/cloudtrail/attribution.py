"""Find the call behind a finding. A call counts only if it bears on the very change.

Build an `EventIndex` from a place's write events, and pass it to `with_actor` for each finding.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from trueup.aws.cloudtrail.actors import actor_of
from trueup.aws.cloudtrail.records import Record, call_of, is_write, leaves, named_ids, service_of
from trueup.aws.rows.listing import event_source
from trueup.aws.services import FAMILIES, row_for, terraform_type
from trueup.config.estate import AttributionSettings
from trueup.model.drift.finding import Change, Child, Finding, Kind
from trueup.model.paths import split_path
from trueup.model.text import join_truncated

_DELETES = ("Delete", "Terminate", "Release", "Schedule", "Deregister")
_REMOVES = ("Delete", "Revoke", "Detach", "Remove", "Untag", "Disassociate")
# The fields of a child that a call to add it has to name.
_MARKS_OF_CHILD = re.compile(r"cidr_blocks?$|^prefix_list_ids$|^security_groups$|^name$|^rule_no$")
# AWS's word, where Terraform has another.
_API_WORDS = {"vpc_security_group_ids": "group"}


class EventIndex:
    """Write events, indexed by what they name."""

    def __init__(self, records: Iterable[Record]) -> None:
        self._naming: dict[str, list[Record]] = defaultdict(list)
        for record in filter(is_write, records):
            for name in named_ids(record):
                self._naming[_without_host(name)].append(record)

    def about(self, finding: Finding) -> list[Record]:
        names = {finding.resource_id, finding.arn, finding.child and finding.child.parent}
        if finding.child and (family := FAMILIES.get(finding.child.family)):
            names |= {name for name in family.quotes(finding.child) or () if isinstance(name, str)}
        if finding.resource_type == "aws_db_instance" and finding.arn:
            names.add(finding.arn.rpartition(":")[2])
        found = {id(r): r for n in names if n for r in self._naming.get(_without_host(n), ())}
        service = service_for(finding)
        return [r for r in found.values() if service_of(r) in (service, "tagging")]


def _without_host(name: str) -> str:
    """Drop the host from a queue's URL, since one queue has several."""
    return re.sub(r"^https?://[^/]+(?=/\d{12}/)", "", name)


def service_for(finding: Finding) -> str:
    resource_type = terraform_type(finding.resource_type)
    if listing := row_for(resource_type).listing:
        return event_source(listing.service)
    if finding.arn and finding.arn.count(":") > 4:
        return finding.arn.split(":")[2]
    if re.match(r"aws_(vpc|security_group|route$|network)", resource_type):
        return "ec2"
    return [*re.split(r"[_:/]+", resource_type.lower()), ""][1]


def with_actor(finding: Finding, calls: EventIndex, settings: AttributionSettings) -> Finding:
    """Give a finding its actor, if every part of the change leads to one and the same."""
    causes = _causes(finding, calls.about(finding))
    if not causes or not all(causes):
        return finding
    actors = [actor_of(record, settings) for records in causes for record in records]
    names = sorted({actor.name for actor in actors})
    if len(names) > 1:
        doubt = f"CloudTrail has calls that could be the cause by {join_truncated(names)}."
        return replace(finding, note=" ".join(filter(None, (finding.note, doubt))))
    latest = max(actors, key=lambda actor: actor.at)
    if len({actor.session for actor in actors}) > 1:
        latest = replace(latest, session=None)
    return replace(finding, actor=latest)


def _causes(finding: Finding, records: list[Record]) -> list[list[Record]]:
    """For each part of the finding, the calls that could have caused it."""
    if finding.kind is Kind.UNMANAGED:
        return [[r for r in records if call_of(r).lower() in _creating_calls(finding)]]
    if finding.kind is Kind.DELETED:
        return [[r for r in records if _deletes(call_of(r), finding)]]
    if finding.child:
        return [[r for r in records if _adds(r, finding.child, finding)]]
    edits = [r for r in records if call_of(r).lower() not in _creating_calls(finding)]
    return [[r for r in edits if _makes(r, change)] for change in finding.changes]


def _noun(finding: Finding) -> str:
    row = row_for(terraform_type(finding.resource_type))
    return re.split(r"[:_]", row.cloudformation or row.name)[-1].lower()


def _creating_calls(finding: Finding) -> set[str]:
    listing = row_for(terraform_type(finding.resource_type)).listing
    others = listing.created_by if listing else ()
    return {f"create{_noun(finding)}", *(call.lower() for call in others)}


def _deletes(call: str, finding: Finding) -> bool:
    """Whether a call deletes the resource, as DeleteBucket does and DeleteBucketPolicy does not."""
    verb = next((verb for verb in _DELETES if call.startswith(verb)), None)
    subject = call.removeprefix(verb or "").removesuffix("Deletion").lower()
    noun = {"eip": "address", "managedpolicy": "policy"}.get(_noun(finding), _noun(finding))
    if verb is None:
        return False
    return subject in (noun, f"{noun}s") or _squashed(finding.resource_type).endswith(subject)


def _squashed(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", text.lower())


def _scalars(value: Any) -> set[str]:
    """Collect the leaves of a value or policy, as text: CloudTrail and states disagree on types."""
    found = set()
    for _, leaf in leaves(value):
        if isinstance(leaf, str) and leaf.lstrip().startswith("{"):
            try:
                found |= _scalars(json.loads(leaf))
                continue
            except (ValueError, RecursionError):
                pass
        found.add(str(leaf).lower())
    return found - {""}


def _rule_marks(value: dict[str, Any]) -> set[str]:
    marks = _scalars([inner for key, inner in value.items() if _MARKS_OF_CHILD.search(key)])
    if str(value.get("protocol")) not in ("-1", "all"):
        marks |= _scalars([value.get("from_port"), value.get("to_port")])
    return marks


def _adds(record: Record, child: Child, finding: Finding) -> bool:
    family = FAMILIES.get(child.family)
    call = call_of(record)
    if family is None or not re.match(family.added_by, call):
        return False
    parents = {_without_host(n) for n in (child.parent, finding.resource_id, finding.arn) if n}
    if family.call_names_parent and parents.isdisjoint(map(_without_host, named_ids(record))):
        return False
    if (quotes := family.quotes(child)) is not None:
        told = _scalars([record.get("requestParameters"), record.get("responseElements")])
        # A DNS name may end in a dot, or not.
        return _scalars(quotes) <= told | {text.removesuffix(".") for text in told}
    said = _scalars(record.get("requestParameters"))
    if not isinstance(child.value, dict) or "Statement" in child.value:
        return _scalars(child.value) <= said
    opposite = {"ingress": "Egress", "egress": "Ingress"}.get(child.value.get("direction", ""))
    if opposite and call.endswith(opposite):
        return False
    marks = _rule_marks(child.value)
    return bool(marks) and marks <= said


def _makes(record: Record, change: Change) -> bool:
    call = call_of(record)
    request = record.get("requestParameters")
    said = _scalars(request)
    removes = call.startswith(_REMOVES)
    if change.attribute in ("tags", "tags_all"):
        return "Tag" in call and _sets_tag(call, request, change)
    word = _API_WORDS.get(change.attribute) or _squashed(change.attribute).removesuffix("s")
    spoken = _squashed(call + " ".join(_keys(request)))
    if word not in spoken and word not in said:
        return False
    if change.element:
        element = change.declared or change.recorded if change.live is None else change.live
        is_rule = isinstance(element, dict) and "protocol" in element
        marks = _rule_marks(element) if is_rule else _scalars(element)
        return bool(marks) and marks <= said and removes == (change.live is None)
    if change.masked:
        return True
    live = _scalars(change.live)
    return live <= said if live else removes


def _sets_tag(call: str, request: Any, change: Change) -> bool:
    # Some services take tags as a map, so a tag's key may be a key of the request.
    said = _scalars([request, _keys(request)])
    named = _scalars(split_path(change.path)[1:]) <= said
    removes = call.startswith(_REMOVES)
    if change.live is None:
        # S3 replaces the whole set, so there a tag goes by being left out.
        return not named if call.endswith("BucketTagging") else removes and named
    return named and not removes and (change.masked or _scalars(change.live) <= said)


def _keys(value: Any, depth: int = 0) -> list[str]:
    if depth > 8 or not isinstance(value, dict | list):
        return []
    inner = value.values() if isinstance(value, dict) else value
    own = list(value) if isinstance(value, dict) else []
    return own + [key for item in inner for key in _keys(item, depth + 1)]
