"""Have the real providers read the resources of a state.

    with closing(StateReader(project, cloud, options)) as reader:
        reading = reader.read(opened, addresses)

Each AWS resource is read with credentials that are proven to be its own account's. What cannot be
read is named in `StateReading.unchecked`, and never fails the rest.
"""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from trueup.aws.account_pool import AccountPool
from trueup.aws.client import AwsClients, AwsError
from trueup.integrations.rate_limit import RateLimiter
from trueup.model.drift.finding import Tool
from trueup.model.drift.scan import NOT_MENDABLE, Gap
from trueup.model.errors import TrueupError
from trueup.model.estate.workspace import Workspace
from trueup.model.paths import value_at
from trueup.project import Project
from trueup.sources.accounts import UNREACHABLE
from trueup.sources.options import ScanOptions
from trueup.sources.workspaces.refresh import providers
from trueup.sources.workspaces.refresh.places import AWS, OpenedState
from trueup.sources.workspaces.refresh.values import as_the_code_would_read
from trueup.terraform.provider.client import ProviderClient, ProviderCrashedError, ProviderError
from trueup.terraform.provider.pool import ProviderPool
from trueup.terraform.provider.schema import ProviderSchema, TypeSchema
from trueup.terraform.states.document import Instance, Names, Refreshed

_READS_PER_LISTING = 2  # a read is a few small calls in a row, and mostly waits
_MOST_PROCESSES = 8
_BATCH = 2000  # assumed credentials are renewed between two batches
_WARMING = "starting providers"  # in place of an account
_MOST_CRASHES = 3
_NEARLY_ALL = 0.8

_SCAN_ITS_CODE = "Scan its code, which has the provider's settings."
_NO_ACCOUNT = Gap("account", "Name its account under `accounts`, or scan its code.")
_NO_PROVIDER = Gap(
    "provider", "Put tofu or terraform on PATH, or the provider in its plugin cache."
)
_TOO_NEW = Gap("provider", "Put a newer release of the provider in the mirror or plugin cache.")
_DENIED = Gap("read", "Allow the read (`trueup guardrails iam` prints the policy), and scan again.")


@dataclass(frozen=True, slots=True)
class Obstacle:
    """Why some resources were not read. `reason` follows "were not read: ", and is not masked."""

    reason: str
    gaps: tuple[Gap, ...]

    @property
    def is_account_reached(self) -> bool:
        return UNREACHABLE not in self.gaps


@dataclass(slots=True)
class StateReading:
    deadline: float  # on the monotonic clock
    read: dict[str, Refreshed] = field(default_factory=dict)  # by address
    unread: dict[str, Obstacle] = field(default_factory=dict)
    providers: set[ProviderSchema] = field(default_factory=set)
    too_new: set[str] = field(default_factory=set)  # attributes that the provider does not know

    def is_read_only(self, resource_type: str, names: Names) -> bool:
        return any(schema.is_read_only(names) for schema in self._schemas_of(resource_type))

    def is_a_set(self, resource_type: str, names: Names) -> bool:
        return any(names in schema.sets for schema in self._schemas_of(resource_type))

    def sensitive(self, resource_type: str) -> list[Names]:
        """Older engines do not record these in a state. A data source shares its type's."""
        return [names for schema in self._schemas_of(resource_type) for names in schema.sensitive]

    def _schemas_of(self, resource_type: str) -> list[TypeSchema]:
        return [known.of(resource_type) for known in self.providers if resource_type in known]

    def leave_out(self, instances: Sequence[Instance], reason: str, *gaps: Gap) -> None:
        for instance in instances:
            self.read.pop(instance.address, None)
            self.unread[instance.address] = Obstacle(reason, gaps)


@dataclass(frozen=True, slots=True)
class _Configuration:
    """One provider process's settings, and the account whose limits it works under."""

    key: Hashable
    account: str
    start: Callable[[], ProviderClient]


class StateReader:
    """For one scan. Safe to share between threads. It starts nothing until it is used."""

    def __init__(
        self, project: Project, cloud: AwsClients, options: ScanOptions, may_fetch: bool
    ) -> None:
        config = project.config
        self._cloud = cloud
        engine = options.engine or (Tool(config.engine) if config.engine else None)
        self._catalog = providers.ProviderCatalog(project.root, engine, may_fetch)
        self._seconds = config.timeout.total_seconds()
        jobs = options.jobs or config.jobs or min(os.cpu_count() or 1, _MOST_PROCESSES)
        self._processes = ProviderPool(jobs)
        self._calls = AccountPool(_READS_PER_LISTING * config.account_limits.concurrency)
        self._reads_per_second = config.account_limits.calls_per_second
        self._limiters: dict[str, RateLimiter] = {}

    def close(self) -> None:
        self._catalog.close()
        self._calls.close()
        self._processes.close()

    def warm(self, opened: OpenedState, workspace: Workspace | None = None) -> None:
        """Start in the background the provider that a read of this state would begin with."""
        instances = [i for i in opened.document.instances.values() if i.address in opened.located]

        def start() -> None:
            account, region, _ = opened.located[instances[0].address]
            with suppress(TrueupError):  # the read reports it
                self._cloud.verify(account)
                schema = self._catalog.schema_for(
                    AWS, instances, workspace.directory if workspace else None
                )
                configuration = self._in_aws(schema, account, region)
                with self._processes.lease(configuration.key, configuration.start):
                    pass

        if instances and instances[0].source == AWS and self._processes.has_room:
            self._calls.submit(_WARMING, start)

    def read(
        self,
        opened: OpenedState,
        addresses: Collection[str],
        workspace: Workspace | None = None,
    ) -> StateReading:
        """`workspace` is the one whose state it is, for its lock file and its environment."""
        module = workspace.directory if workspace else None
        reading = StateReading(
            time.monotonic() + (workspace.timeout if workspace else self._seconds)
        )
        by_source = defaultdict(list)
        for instance in (opened.document.instances[address] for address in addresses):
            if instance.is_local:
                same = instance.attributes
                reading.read[instance.address] = Refreshed(same, same)
            elif instance.source and instance.attributes:
                by_source[instance.source].append(instance)
            else:
                why = "the state has no provider or no attributes for it"
                reading.leave_out([instance], why, *NOT_MENDABLE)
        for source, instances in by_source.items():
            if source == AWS:
                self._read_aws(reading, opened, instances, module)
            else:
                self._read_other(reading, instances, workspace.env if workspace else {}, module)
        return reading

    def _read_aws(
        self,
        reading: StateReading,
        opened: OpenedState,
        instances: Sequence[Instance],
        module: Path | None,
    ) -> None:
        located = opened.located
        # One release reads all of a state, whichever of its resources are asked for.
        every = [i for i in opened.document.instances.values() if i.address in located]
        by_place = defaultdict(list)
        for instance in instances:
            if location := located.get(instance.address):
                by_place[location.account, location.region].append(instance)
            else:
                why = "the state does not say which account it is in"
                reading.leave_out([instance], why, _NO_ACCOUNT)
        for (account, region), here in by_place.items():
            try:
                self._cloud.expect(region)
                self._cloud.verify(account)
                if schema := self._schema(reading, AWS, here, every, module):
                    self._read_all(reading, here, partial(self._in_aws, schema, account, region))
            except AwsError as error:
                left = [instance for instance in here if instance.address not in reading.read]
                reading.leave_out(left, str(error), UNREACHABLE)
        defaults = opened.document.default_tags()
        for instance in instances:
            found = reading.read.get(instance.address)
            if found and found.live is None and not located[instance.address].is_sure:
                why = "it was not found, and the state leaves its account or region in doubt"
                reading.leave_out([instance], why, Gap("place", _SCAN_ITS_CODE))
            elif found:
                tags = defaults[instance.provider]
                reading.read[instance.address] = as_the_code_would_read(found, instance, tags)

    def _in_aws(self, schema: ProviderSchema, account: str, region: str | None) -> _Configuration:
        region = (
            region or self._cloud.verify(account) or self._cloud.partition(account).global_region
        )
        credentials = self._cloud.credentials(account)
        settings = providers.aws_settings(credentials, account, region)
        start = partial(ProviderClient, schema, providers.aws_environment(credentials), settings)
        key = (schema.program, account, region, credentials.access_key)
        return _Configuration(key, account, start)

    def _read_other(
        self,
        reading: StateReading,
        instances: Sequence[Instance],
        own: Mapping[str, str],
        module: Path | None,
    ) -> None:
        source = instances[0].source
        fix = "Set the variables that configure that provider, or scan the code."
        gap = Gap(source.rpartition("/")[2], fix)
        env = providers.other_environment(source, own)
        if env is None:
            reading.leave_out(instances, f"this environment does not configure {source}", gap)
            return
        schema = self._schema(reading, source, instances, instances, module)
        if schema is None:
            return
        key = (schema.program, tuple(sorted(own.items())))
        configuration = _Configuration(key, "", partial(ProviderClient, schema, env, {}))
        self._read_all(reading, instances, lambda: configuration, gap)
        # Nothing proves that the environment leads to the cluster or project of this state.
        by_provider = defaultdict(list)
        for instance in instances:
            if instance.address in reading.read:
                by_provider[instance.provider].append(instance)
        for alike in by_provider.values():
            lost = sum(_is_lost(reading.read[instance.address]) for instance in alike)
            if lost >= _NEARLY_ALL * len(alike):
                why = f"{source} does not find them, so this environment may lead somewhere else"
                reading.leave_out(alike, why, gap)

    def _schema(
        self,
        reading: StateReading,
        source: str,
        instances: Sequence[Instance],
        every: Sequence[Instance],
        module: Path | None,
    ) -> ProviderSchema | None:
        """Also leaves out the instances that are newer than the provider."""
        try:
            schema = self._catalog.schema_for(source, every, module)
        except TrueupError as error:
            reading.leave_out(instances, str(error), _NO_PROVIDER)
            return None
        reading.providers.add(schema)
        for instance in instances:
            if why := schema.why_unreadable(instance):
                reading.leave_out([instance], f"{source} {schema.version} {why}", _TOO_NEW)
            else:
                unknown = schema.unknown_attributes(instance)
                reading.too_new.update(f"{instance.type}.{name}" for name in unknown)
        return schema

    def _read_all(
        self,
        reading: StateReading,
        instances: Sequence[Instance],
        configure: Callable[[], _Configuration],
        gap: Gap = _DENIED,
    ) -> None:
        waiting = [instance for instance in instances if instance.address not in reading.unread]
        crashes = 0
        while waiting:
            # A crash fails every read under way. One at a time, the next shows which caused it.
            batch = waiting[: 1 if 0 < crashes < _MOST_CRASHES else _BATCH]
            configuration = configure()
            try:
                with self._processes.lease(configuration.key, configuration.start) as client:
                    self._read_batch(reading, batch, client, configuration.account, gap)
            except ProviderCrashedError as error:
                crashes += 1
                if crashes > 1:
                    left = [i for i in batch if i.address not in reading.read]
                    reading.leave_out(left, str(error), Gap("read", _SCAN_ITS_CODE))
            except ProviderError as error:
                reading.leave_out(waiting, str(error), gap)
            unanswered = (i for i in waiting if i.address not in reading.read)
            waiting = [i for i in unanswered if i.address not in reading.unread]

    def _read_batch(
        self,
        reading: StateReading,
        batch: Sequence[Instance],
        client: ProviderClient,
        account: str,
        gap: Gap,
    ) -> None:
        limiter = self._limiters.setdefault(account, RateLimiter(self._reads_per_second))

        def read(instance: Instance) -> Refreshed:
            if time.monotonic() > reading.deadline:
                raise ProviderError(
                    "the time for one state ran out; raise `timeout` in trueup.yaml"
                )
            limiter.wait()
            return Refreshed(*client.read(instance))

        crash = None
        answers = [self._calls.submit(account, read, instance) for instance in batch]
        for instance, answer in zip(batch, answers, strict=True):
            try:
                reading.read[instance.address] = answer.result()
            except ProviderCrashedError as error:
                crash = error
            except ProviderError as error:
                reading.leave_out([instance], str(error), gap)
        if crash:
            raise crash


def _is_lost(found: Refreshed) -> bool:
    """Whether it is gone, or another object has its name."""
    identities = (("id",), ("metadata", 0, "uid"))
    return found.live is None or any(
        value_at(found.recorded, steps) != value_at(found.live, steps) for steps in identities
    )
