"""The severity and category of each change of a finding, which has only those of the worst."""

from dataclasses import replace

from trueup.config.schema import Config
from trueup.model.change_records import records_of
from trueup.model.decision import changes_by_key, is_access
from trueup.model.finding import ChangeRecord, Finding, Kind
from trueup.policy.classify import classify


def _is_an_exposure(path: str) -> bool:
    return bool(path) and not is_access(path)


def graded_records(finding: Finding, config: Config) -> list[ChangeRecord]:
    records = records_of(finding)
    if len(records) == 1:
        return [replace(records[0], severity=finding.severity, category=finding.category)]
    graded = []
    is_exposed = any(_is_an_exposure(change.path) for change in finding.changes)
    for record, change in zip(records, changes_by_key(finding).values(), strict=True):
        if finding.kind is Kind.UNMANAGED:
            # An exposed resource is ranked by its exposures, so then nothing else has a rank.
            has_rank = _is_an_exposure(change.path) or not is_exposed
            severity = finding.severity if has_rank else None
            graded.append(replace(record, severity=severity, category=finding.category))
            continue
        alone = classify(replace(finding, changes=(change,)), config)
        # A policy that was edited since the scan raises nothing above what is shown.
        severity = min(alone.severity, finding.severity, key=lambda level: level.rank)
        graded.append(replace(record, severity=severity, category=alone.category))
    return graded
