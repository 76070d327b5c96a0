"""The severity and category of each change of a finding, which has only those of the worst."""

from dataclasses import replace

from trueup.config.schema import Config
from trueup.model.change_records import records_of
from trueup.model.decision import changes_by_key, is_access
from trueup.model.finding import ChangeRecord, Finding, Kind
from trueup.policy.classify import classify


def graded_records(finding: Finding, config: Config) -> list[ChangeRecord]:
    records = records_of(finding)
    if len(records) == 1:
        return [replace(records[0], severity=finding.severity, category=finding.category)]
    graded = []
    for record, change in zip(records, changes_by_key(finding).values(), strict=True):
        if finding.kind is Kind.UNMANAGED:
            # The inventory ranks a resource by its exposures, so nothing else has a rank.
            severity = finding.severity if change.path and not is_access(change.path) else None
            graded.append(replace(record, severity=severity, category=finding.category))
            continue
        alone = classify(replace(finding, changes=(change,)), config)
        # A policy that was edited since the scan raises nothing above what is shown.
        severity = min(alone.severity, finding.severity, key=lambda level: level.rank)
        graded.append(replace(record, severity=severity, category=alone.category))
    return graded
