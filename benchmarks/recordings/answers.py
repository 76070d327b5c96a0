"""Give recorded API answers to the code that reads them, and count those that it cannot read.

The recordings hold answers and no requests, so this shows that trueup understands real shapes. It
does not show that a finding is right. Placebo names each file after its call. A LocalStack snapshot
has only a label, so an answer is taken for a call's if no other call of the service could give it.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import botocore.session
from botocore import xform_name

from benchmarks.measure import print_table
from trueup.aws.expressions import pick
from trueup.aws.inventory.lister import item_from
from trueup.aws.services import FAMILIES, LISTINGS
from trueup.model.estate.target import Target
from trueup.sources.cloudformation.drift import stack_finding
from trueup.sources.cloudformation.template import Resolver, read_template

_ACCOUNT = "111122223333"
_REGION = "us-east-1"
_SESSION = botocore.session.get_session()
_TIME_FIELDS = ("year", "month", "day", "hour", "minute", "second")


class NotRecordedError(Exception):
    """The recorded test did not make a call that trueup makes."""


@dataclass
class Recording:
    """The answers that one test of theirs got, by service and call in snake case."""

    name: str
    answers: dict[tuple[str, str], list[Any]] = field(default_factory=lambda: defaultdict(list))
    account: str = _ACCOUNT

    def add(self, service: str, call: str, answer: Any) -> None:
        self.answers[service, call].append(_as_botocore_gives(answer, _outputs(service).get(call)))

    def pages(self, service: str, operation: str, **_: Any) -> Iterator[Any]:
        if (service, operation) not in self.answers:
            raise NotRecordedError
        yield from self.answers[service, operation]

    def once_for_region(self, read: Callable[[Any], Any]) -> Any:
        return read(self)

    once_for_account = once_for_region


def placebo(folder: Path) -> Iterator[Recording]:
    tests = (test for home in folder.rglob("placebo") if home.is_dir() for test in home.iterdir())
    for test in sorted(tests):
        recording = Recording(test.name)
        for file in sorted(test.glob("*.*_*.json")):
            prefix, _, call = file.stem.rpartition("_")[0].rpartition(".")
            saved = json.loads(file.read_text(), object_hook=_with_times)
            if saved["status_code"] == 200:
                for service in _services_at(prefix):
                    recording.add(service, xform_name(call), saved["data"])
        yield recording


def snapshots(folder: Path) -> Iterator[Recording]:
    for file in sorted(folder.rglob("*.snapshot.json")):
        services = [part.rstrip("_") for part in file.parts if part.rstrip("_") in _used_services()]
        for name, test in json.loads(file.read_text()).items() if services else ():
            recording = Recording(name)
            for answer in test.get("recorded-content", {}).values():
                if call := _call_that_gives(services[-1], answer):
                    recording.add(services[-1], call, answer)
            yield recording


def trials(recording: Recording) -> Iterator[tuple[str, str, Callable[[], object]]]:
    """Each part of trueup, the type or call, and a function that gives it one recorded thing."""
    for name, listing in LISTINGS.items():
        pages = recording.answers.get((listing.service, xform_name(listing.call)), ())
        for item in (item for page in pages for item in pick(listing.items, _as_json(page)) or ()):
            raw = {"Parent": "parent", "Item": item} if listing.within else item
            yield "inventory items", name, partial(item_from, name, raw, _ACCOUNT, _REGION)
    for name, family in FAMILIES.items():
        yield "reads of children", name, partial(family.read, recording, "parent")
    for answer in recording.answers.get(("cloudformation", "get_template"), ()):
        yield "templates", "GetTemplate", partial(_resolve, answer["TemplateBody"])
    for answer in recording.answers.get(("cloudformation", "detect_stack_resource_drift"), ()):
        stack = Target.stack(_ACCOUNT, _REGION, "recorded")
        drift = answer["StackResourceDrift"]
        yield "drift results", drift["ResourceType"], partial(stack_finding, stack, drift, {})


def report(folder: Path, list_misses: bool) -> bool:
    rows = []
    for source, recordings in (("Cloud Custodian", placebo), ("LocalStack", snapshots)):
        tried: Counter[str] = Counter()
        failed: Counter[str] = Counter()
        kinds = defaultdict(set)
        for recording in recordings(folder):
            for part, kind, run in trials(recording):
                try:
                    run()
                except NotRecordedError:
                    continue
                except Exception as error:
                    failed[part] += 1
                    if list_misses:
                        print(f"{recording.name}: {kind}: {error!r:.200}")
                tried[part] += 1
                kinds[part].add(kind)
        rows += [[source, part, len(kinds[part]), tried[part], failed[part]] for part in tried]
    if rows:
        print_table("Recorded answers", ["From", "Part", "Kinds", "Replayed", "Not read"], rows)
    return bool(rows)


def _resolve(body: Any) -> None:
    template = read_template(body)
    resolver = Resolver({}, dict, template)
    for logical_id in template["Resources"]:
        resolver.properties(logical_id)


def _as_botocore_gives(value: Any, shape: Any) -> Any:
    """Placebo saves IAM's documents before botocore decodes them. LocalStack parses JSON text."""
    kind = shape and shape.type_name
    if kind == "structure" and isinstance(value, dict):
        return {k: _as_botocore_gives(inner, shape.members.get(k)) for k, inner in value.items()}
    if kind == "map" and isinstance(value, dict):
        return {key: _as_botocore_gives(inner, shape.value) for key, inner in value.items()}
    if kind == "list" and isinstance(value, list):
        return [_as_botocore_gives(item, shape.member) for item in value]
    if kind == "string" and shape.name == "policyDocumentType":
        return json.loads(unquote(value)) if str(value).startswith("%7B") else value
    return json.dumps(value) if kind == "string" and isinstance(value, dict | list) else value


def _with_times(saved: dict[str, Any]) -> Any:
    if saved.get("__class__") == "datetime":
        return datetime(*(saved[name] for name in _TIME_FIELDS), tzinfo=UTC)
    return saved


def _as_json(page: Any) -> Any:
    return json.loads(json.dumps(page, default=str))


@cache
def _used_services() -> set[str]:
    of_children = (getattr(family, "service", "ec2") for family in FAMILIES.values())
    return {"cloudformation", *of_children, *(listing.service for listing in LISTINGS.values())}


@cache
def _services_at(prefix: str) -> list[str]:
    """Placebo names a service by its endpoint. Where two share one, the file may be either's."""
    found = [s for s in _used_services() if _SESSION.get_service_model(s).endpoint_prefix == prefix]
    return sorted(found)


@cache
def _outputs(service: str) -> dict[str, Any]:
    model = _SESSION.get_service_model(service)
    shapes = {name: model.operation_model(name).output_shape for name in model.operation_names}
    return {xform_name(name): shape for name, shape in shapes.items() if shape}


def _call_that_gives(service: str, answer: Any) -> str | None:
    if not isinstance(answer, dict) or "ResponseMetadata" not in answer:
        return None
    fields = answer.keys() - {"ResponseMetadata"}
    calls = [call for call, shape in _outputs(service).items() if fields <= shape.members.keys()]
    return calls[0] if fields and len(calls) == 1 else None
