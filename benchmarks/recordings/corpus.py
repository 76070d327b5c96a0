"""Replay cdk-real-drift's corpus: what a template declares, and what real AWS gave back.

A case is untouched unless the corpus expects declared drift in it, or its name says that it was
changed. Each untouched case is scanned as it is, and then once with a declared value changed and
once with an undeclared one changed. The value is picked by a hash of the case's name, from the
plain values that the type's schema lets an update set. The schemas are cfn-lint's.

The types are split in two by a hash of their names. docs/benchmarks.md has the second half's
figures from before any rule was tuned on it: those say how trueup does on unseen types.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from benchmarks.measure import print_table
from tests.support.type_schemas import schema_of, type_names
from trueup.aws.rows.children import UNRESOLVED
from trueup.model.estate.target import Target
from trueup.sources.cloudformation.compare import (
    Baseline,
    Comparison,
    Resource,
    Surroundings,
    compare_resource,
)
from trueup.sources.cloudformation.paths import Path as Steps
from trueup.sources.cloudformation.paths import names_of, value_in, with_value
from trueup.sources.cloudformation.schema import TypeSchema

HALVES = ("first half", "second half")
_THEIR_UNRESOLVED = "__cdkrd_corpus_unresolved__"


@dataclass(frozen=True)
class Case:
    name: str
    resource: Resource
    aliases: dict[str, str]
    is_untouched: bool
    has_declared_drift: bool

    @property
    def half(self) -> str:
        return HALVES[hashlib.sha256(self.resource.type_name.encode()).digest()[0] % 2]

    def key_arn(self, account: str, region: str, alias: str) -> str | None:
        key = self.aliases.get(alias)
        return key and (key if ":" in key else f"arn:aws:kms:{region}:{account}:key/{key}")

    def scan(self, live: Any, earlier: Baseline | None = None) -> Comparison:
        around = Surroundings(references=self)
        return compare_resource(replace(self.resource, live=live), earlier, around)


def cases(folder: Path) -> Iterator[Case]:
    for file in sorted(folder.rglob("AWS__*.json")):
        recorded = json.loads(file.read_text().replace(_THEIR_UNRESOLVED, UNRESOLVED))
        given, options = recorded["resource"], recorded["opts"]
        kind = given["resourceType"]
        resource = Resource(
            Target.stack(options["accountId"], options["region"], "recorded"),
            kind,
            given.get("physicalId") or "",
            TypeSchema(schema_of(kind) if kind in type_names() else {}),
            given["declared"],
            recorded["liveRaw"],
        )
        has_drift = any(entry["tier"] == "declared" for entry in recorded["expected"])
        is_untouched = not has_drift and "drifted" not in file.name
        yield Case(file.stem, resource, options["kmsAliasTargets"], is_untouched, has_drift)


def leaves(value: Any, path: Steps = ()) -> Iterator[tuple[Steps, Any]]:
    if isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, (*path, step))
    elif value is not None:
        yield path, value


def settable(resource: Resource) -> tuple[list[Steps], list[Steps]]:
    """The live values that an update can set: those that the template has, and the others.

    This does not use trueup's own matching. A value is declared if the template has the same text
    under the same names as often, and undeclared if the template lacks its top-level property.
    """
    schema = resource.schema
    written, given = (
        Counter((names_of(path), str(value).lower()) for path, value in leaves(side))
        for side in (resource.declared, resource.live)
    )
    declared, undeclared = [], []
    for path, value in leaves(resource.live):
        names = names_of(path)
        fixed = (schema.is_read_only, schema.is_write_only, schema.is_create_only)
        is_aws_tag = "aws:" in str(value_in(resource.live, path[:-1])) and "Tags" in names[0]
        if any(is_fixed(names) for is_fixed in fixed) or is_aws_tag:
            continue
        if written[names, str(value).lower()] >= given[names, str(value).lower()]:
            declared.append(path)
        elif path[0] not in resource.declared:
            undeclared.append(path)
    return declared, undeclared


def changed(case: Case, paths: list[Steps]) -> tuple[Steps, Any]:
    pick = int.from_bytes(hashlib.sha256(case.name.encode()).digest()[:4])
    path = paths[pick % len(paths)]
    value = value_in(case.resource.live, path)
    if isinstance(value, bool):
        other: Any = not value
    elif isinstance(value, int | float):
        other = value + 1
    else:
        other = "changed-by-hand"
    return path, with_value(case.resource.live, path, other)


def is_found(comparison: Comparison, path: Steps) -> bool:
    return any(drift.path[0] == path[0] for drift in comparison.drifts)


def trials(case: Case) -> Iterator[tuple[str, bool, object]]:
    """What was tried, whether trueup was right, and what to show if it was not."""
    first = case.scan(case.resource.live)
    shown = [change for drift in first.drifts for change in drift.changes]
    if case.has_declared_drift:
        yield "recorded drift in a declared value, found", any(c.planned for c in shown), ""
    if not case.is_untouched:
        return
    yield "untouched, no finding", not first.drifts, [(c.path, c.declared, c.live) for c in shown]
    stored = Baseline(**json.loads(json.dumps(asdict(first.baseline))))
    again = case.scan(case.resource.live, stored)
    yield "untouched, nothing new at a second scan", again.drifts == first.drifts, again.drifts
    declared, undeclared = settable(case.resource)
    if declared:
        path, live = changed(case, declared)
        yield (
            "a declared value changed, found at a first scan",
            is_found(case.scan(live), path),
            path,
        )
    if undeclared:
        path, live = changed(case, undeclared)
        yield "an undeclared value changed, found", is_found(case.scan(live, stored), path), path


def report(folder: Path, list_misses: bool) -> bool:
    tried: Counter[tuple[str, str]] = Counter()
    right: Counter[tuple[str, str]] = Counter()
    types: dict[str, set[str]] = {half: set() for half in HALVES}
    for case in cases(folder):
        types[case.half].add(case.resource.type_name)
        for trial, is_right, detail in trials(case):
            tried[trial, case.half] += 1
            right[trial, case.half] += is_right
            if list_misses and not is_right:
                print(f"{case.name}: not {trial}: {str(detail)[:700]}")
    if not tried:
        return False
    rows = [
        [trial, *(_share(right[trial, half], tried[trial, half]) for half in HALVES)]
        for trial in sorted({trial for trial, _ in tried}, reverse=True)
    ]
    headings = ["Case", *(f"{half} ({len(types[half])} types)" for half in HALVES)]
    print_table("cdk-real-drift's corpus", headings, rows)
    return True


def _share(right: int, tried: int) -> str:
    return f"{right} of {tried} ({right / tried:.1%})" if tried else "none"
