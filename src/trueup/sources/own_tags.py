"""Tell the tags that trueup wrote from drift."""

from contextlib import suppress
from dataclasses import replace

from trueup.config.schema import Config
from trueup.diff.summary import summarise
from trueup.model.drift.finding import ON_VALUES, Change, Finding
from trueup.model.drift.scan import Dropped
from trueup.model.estate.tags import Tags, plain_arn
from trueup.model.paths import split_path
from trueup.store.database import Connection
from trueup.store.tags import writes as tag_writes


def without_own_writes(
    connection: Connection, findings: list[Finding], config: Config | None = None
) -> tuple[list[Finding], list[Dropped]]:
    """A tag that trueup wrote is no drift. Runs before findings are classified."""
    about = {f.id: plain_arn(f.arn) for f in findings if f.arn and _is_about_tags(f)}
    written = _written(connection, set(about.values()), config)
    kept, dropped = [], []
    for finding in findings:
        ours = written.get(about.get(finding.id, ""), {})
        own = [change for change in finding.changes if ours and _is_ours(change, ours)]
        dropped += [
            Dropped(finding.workspace, finding.address or "", c.path, "own-tag", "trueup wrote it")
            for c in own
        ]
        rest = tuple(change for change in finding.changes if change not in own)
        if not own:
            kept.append(finding)
        elif rest:
            kept.append(replace(finding, changes=rest, summary=summarise(rest)))
    return kept, dropped


def _written(
    connection: Connection, arns: set[str], config: Config | None
) -> dict[str, dict[str, str]]:
    writes = tag_writes.on_resources(connection, arns)
    if arns and config and config.tags.table:
        from trueup.aws.client import AwsError
        from trueup.aws.tags.tag_table import open_table

        # If the table cannot be read, the tags are reported: unknown is never clean.
        with suppress(AwsError):
            writes += open_table(config.tags.table).writes_on(arns)
    by_arn: dict[str, dict[str, str]] = {}
    for write in writes:
        by_arn.setdefault(write.arn, {})[write.key] = write.value
    return by_arn


def _is_about_tags(finding: Finding) -> bool:
    drifted = finding.kind in ON_VALUES
    return drifted and any(c.attribute in ("tags", "tags_all", "tag") for c in finding.changes)


def _is_ours(change: Change, ours: Tags) -> bool:
    """Only while the code does not declare the key, and the value is still the written one."""
    attribute, *rest = split_path(change.path) or ("",)
    if change.declared or not change.live or attribute not in ("tags", "tags_all", "tag"):
        return False
    if attribute == "tag":
        block = change.live if isinstance(change.live, dict) else {}
        return bool(block) and ours.get(block.get("key", "")) == block.get("value")
    live = {str(rest[0]): change.live} if rest else change.live
    return isinstance(live, dict) and all(ours.get(key) == value for key, value in live.items())
