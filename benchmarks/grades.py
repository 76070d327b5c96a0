"""Hold trueup's grades against trivy-checks: `python -m benchmarks.grades FOLDER [--list]`.

FOLDER is a copy of github.com/aquasecurity/trivy-checks. Each check has a severity, a good example
and some bad ones. With the good one as the code and a bad one as the cloud, a high or critical
check should be high or critical. With the two swapped, someone has hardened the resource, and
nothing should be critical.

A pair counts if both examples declare the same resource types, and differ in more than names.
What an example leaves unset is null here, since a schema does not give a provider's defaults.
"""

import json
import re
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from benchmarks.measure import print_table
from tests.support.plans import drifted, plan, scan_document
from trueup.model.drift.finding import Severity
from trueup.providers import has_table
from trueup.terraform import hcl
from trueup.terraform.hcl import syntax

Values = dict[str, Any]

_SEVERITY = re.compile(r"^#\s+severity: (\w+)", re.MULTILINE)
_EXAMPLES = re.compile(r"^#\s+examples: \"?([^\s\"]+)", re.MULTILINE)
_LABEL = re.compile(r"(?i)good|bad")
_NAMES = ("name", "bucket", "description", "display_name", "tags", "depends_on")


@dataclass(frozen=True)
class Pair:
    check: str
    severity: Severity
    resources: list[tuple[str, Values, Values]]  # the type, the good values and the bad ones


def value_of(node: Any) -> Any:
    """A reference stands for some value that is set, so its text will do."""
    found = hcl.literal(node)
    if found is not hcl.NOT_LITERAL:
        return found
    function, arguments = syntax.call(node)
    if function == "jsonencode":
        return json.dumps(value_of(arguments[0]))
    if items := hcl.items(node):
        return [value_of(item) for item in items]
    if entries := hcl.entries(node):
        return {key: value_of(item) for key, item in entries.items()}
    text = hcl.text_of(node)
    return "\n".join(text.splitlines()[1:-1]) if text.startswith("<<") else text


def values_of(body: hcl.Body) -> Values:
    values = {name: value_of(attribute.node) for name, attribute in body.attributes.items()}
    for block in body.blocks:
        values.setdefault(block.type, []).append(values_of(block.body))
    return values


def resources_in(example: str) -> list[tuple[str, Values]]:
    body = hcl.parse(_LABEL.sub("an", example).encode(), Path("example.tf"))
    found = [(block.labels[0], values_of(block.body)) for block in body.named("resource")]
    for _, values in found:
        values["id"] = "example"
        for name in _NAMES:
            if name != "name" or "value" not in values:  # there the name says which setting it is
                values.pop(name, None)
    return sorted(found, key=lambda resource: resource[0])


def pairs_in(folder: Path) -> Iterator[Pair]:
    for file in sorted(folder.glob("checks/cloud/**/*.rego")):
        text = file.read_text()
        severity, named = _SEVERITY.search(text), _EXAMPLES.search(text)
        if not severity or not named:
            continue
        examples = YAML(typ="safe").load(folder / named[1]).get("terraform") or {}
        if not examples.get("good"):
            continue
        good = resources_in(examples["good"][0])
        for number, example in enumerate(examples.get("bad") or (), 1):
            bad = resources_in(example)
            if good != bad and [kind for kind, _ in good] == [kind for kind, _ in bad]:
                sides = [(kind, a, b) for (kind, a), (_, b) in zip(good, bad, strict=True)]
                check = f"{file.parent.parent.name}/{file.parent.name}/{file.stem} #{number}"
                yield Pair(check, Severity(severity[1].lower()), sides)


def graded(pairs: list[Pair], is_swapped: bool) -> dict[str, dict[str, Any]]:
    """The worst finding of each pair, by its check."""
    resources = [
        drifted(f'{kind}.r{n}["{pair.check}"]', *((bad, good) if is_swapped else (good, bad)))
        for pair in pairs
        for n, (kind, good, bad) in enumerate(pair.resources)
    ]
    with tempfile.TemporaryDirectory() as folder:
        findings = scan_document(Path(folder), plan(*resources))["findings"]
    findings.sort(key=lambda finding: Severity(finding["severity"]).rank)
    return {finding["address"].split('"')[1]: finding for finding in findings}


def main(folder: str, *options: str) -> None:
    pairs = list(pairs_in(Path(folder)))
    drift, hardening = graded(pairs, False), graded(pairs, True)
    nothing = {"severity": "none", "summary": ""}
    rows = []
    for label, is_known in (("with a table", True), ("with none", False)):
        chosen = [pair for pair in pairs if has_table(pair.resources[0][0]) == is_known]
        grave = [pair.check for pair in chosen if pair.severity.rank >= Severity.HIGH.rank]
        missed = [c for c in grave if drift.get(c, nothing)["severity"] not in ("high", "critical")]
        paged = [
            p.check for p in chosen if hardening.get(p.check, nothing)["severity"] == "critical"
        ]
        rows.append(
            (label, f"{len(grave) - len(missed)} of {len(grave)}", f"{len(paged)} of {len(chosen)}")
        )
        if "--list" in options:
            for title, checks, found in (("lower", missed, drift), ("paged", paged, hardening)):
                for check in checks:
                    finding = found.get(check, nothing)
                    print(title, check, finding["severity"], finding["summary"], file=sys.stderr)
    print_table(
        "Grades against trivy-checks",
        ("Providers", "High or critical, graded so", "Hardenings that are critical"),
        rows,
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
