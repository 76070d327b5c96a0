"""`read_estate` finds the types and resources that the generated policies must cover."""

import threading
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from os import cpu_count
from pathlib import Path

from trueup.aws.client import default_region
from trueup.config.governance import GuardrailSettings
from trueup.integrations.process import stopped_by
from trueup.model.errors import TrueupError
from trueup.model.estate.partitions import Partition, partition_among
from trueup.model.estate.tags import find_key
from trueup.model.estate.workspace import Claim, Workspace
from trueup.project import Project
from trueup.sources.cloud import cloud_for
from trueup.sources.options import Progress, no_progress
from trueup.sources.state_files.observe import known_patterns
from trueup.sources.workspaces.state_finder import WorkspaceFinder
from trueup.store.estate.ownership import every_claim
from trueup.terraform import PlannedResource, discover, fetched_modules, open_session, read_plan
from trueup.terraform.hcl.module_usage import usage_of
from trueup.terraform.hcl.outline import outline


@dataclass(frozen=True, slots=True)
class ManagedResource:
    claim: Claim
    tags: Mapping[str, str] | None = field(default=None, repr=False)  # None if they were not read

    def is_marked(self, settings: GuardrailSettings) -> bool | None:
        if self.tags is None:
            return None
        value = self.tags.get(find_key(self.tags, settings.marker_key) or "", "")
        return value.casefold() in {wanted.casefold() for wanted in settings.marker_values}


@dataclass(slots=True)
class ManagedEstate:
    types: set[str] = field(default_factory=set)
    resources: list[ManagedResource] = field(default_factory=list)
    unread: dict[str, str] = field(default_factory=dict)  # by target: why it was not planned
    regions: tuple[str | None, ...] = ()  # those that config and the environment name
    backends: Collection[tuple[str, str]] = ()  # the type and name of what holds the states
    scanned_buckets: Collection[str] = ()  # those that `scan --states` has been given
    # What a plan may read besides: data sources, as `data.TYPE`, and remote modules' resources.
    also_read: set[str] = field(default_factory=set)

    @property
    def partition(self) -> Partition:
        claims = (resource.claim for resource in self.resources)
        return partition_among([claim.arn or claim.region for claim in claims] or self.regions)


def read_estate(project: Project, plan: bool, progress: Progress = no_progress) -> ManagedEstate:
    """Find what the estate manages. What is not planned now comes from its code and last scan."""
    found = discover(project, fetch=plan)
    estate = ManagedEstate(unread={entry.target: entry.reason or "" for entry in found.failed})
    estate.regions = (*project.config.named_places, default_region())
    estate.backends = WorkspaceFinder(project, cloud_for(project), found.workspaces).backends()
    urls = (url for url in known_patterns(project) if url not in project.config.states)
    estate.scanned_buckets = {url.split("/")[2] for url in urls if url.startswith("s3://")}
    for workspace in found.workspaces:
        local = usage_of(workspace, project.root).folders
        for code in map(outline, local):
            estate.types |= {name.partition(".")[0] for name in code.resources}
        for code in map(
            outline, (*local, *filter(Path.is_dir, fetched_modules(workspace).values()))
        ):
            estate.also_read |= {name.partition(".")[0] for name in code.resources}
            estate.also_read |= {f"data.{name}" for name in code.data_types}
    planned = set()
    for target, read in _planned(project, found.workspaces if plan else [], progress):
        if isinstance(read, str):
            estate.unread[target] = read
        else:
            planned.add(target)
            estate.types |= {resource.type for resource in read}
            estate.resources += [_managed(target, resource) for resource in read if resource.live]
    with project.store.read() as connection:
        stored = every_claim(connection)
    estate.resources += [ManagedResource(claim) for claim in stored if claim.target not in planned]
    estate.types |= {resource.claim.resource_type for resource in estate.resources}
    return estate


def _planned(
    project: Project, workspaces: list[Workspace], progress: Progress
) -> Iterator[tuple[str, list[PlannedResource] | str]]:
    stop = threading.Event()

    def plan(workspace: Workspace) -> tuple[str, list[PlannedResource] | str]:
        progress(workspace.target, "planning")
        try:
            with stopped_by(stop), open_session(workspace) as session:
                return workspace.target, read_plan(session.plan().document).resources
        except (TrueupError, OSError) as error:
            return workspace.target, str(error)
        finally:
            progress(workspace.target, None)

    for workspace in workspaces:
        progress(workspace.target, "waiting")
    pool = ThreadPoolExecutor(project.config.jobs or min(cpu_count() or 1, 8))
    try:
        yield from pool.map(plan, workspaces)
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def _managed(target: str, resource: PlannedResource) -> ManagedResource:
    live = resource.live or {}
    listed = live.get("tag") if resource.type == "aws_autoscaling_group" else None
    blocks = {tag["key"]: tag["value"] for tag in listed or ()}
    maps = (live.get(name) for name in ("tags", "tags_all"))
    tags = {key: str(value) for m in maps if isinstance(m, dict) for key, value in m.items()}
    claim = Claim(
        target,
        resource.address,
        resource.type,
        resource.id,
        resource.arn,
        resource.account,
        resource.region,
    )
    return ManagedResource(claim, blocks | tags)
