"""`AccountScan` signs in to each account that config names or code uses, in the background."""

import threading
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field

from trueup.aws.account_pool import AccountPool, active_accounts
from trueup.aws.client import AwsClients, AwsError
from trueup.config.schema import Config
from trueup.model.drift.scan import Coverage, CoverageStatus, Gap
from trueup.model.estate.target import Place, Target, TargetKind
from trueup.model.estate.workspace import AwsAccess
from trueup.sources.options import ScanOptions

UNREACHABLE = Gap("unreachable", "Name the account under `accounts`, with a profile or a role.")
NO_REGIONS = Gap("regions", "Give the account `regions` in trueup.yaml.")


@dataclass(slots=True)
class ConfiguredAccounts:
    regions: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by account; may be empty
    failures: dict[str, str] = field(default_factory=dict)  # by target


def configured_accounts(config: Config, cloud: AwsClients) -> ConfiguredAccounts:
    found = ConfiguredAccounts()
    if organization := config.organization:
        try:
            members = active_accounts(cloud, organization)
            found.regions |= dict.fromkeys(members, organization.regions or config.regions)
        except AwsError as error:
            found.failures[Target.of_account("organization").name] = str(error)
    for entry in config.accounts:
        try:
            account = entry.id or cloud.account_of(AwsAccess(profile=entry.profile))
            found.regions[account] = entry.regions or config.regions
        except AwsError as error:
            found.failures[Target.of_account(str(entry.profile)).name] = str(error)
    if config.regions and not (config.accounts or organization):
        try:
            found.regions[cloud.account_of(AwsAccess())] = config.regions
        except AwsError as error:
            found.failures[Target.of_account("default").name] = str(error)
    return found


class AccountScan:
    """Signs in to each account in the background, and tells the sources of each place to read."""

    def __init__(
        self, config: Config, options: ScanOptions, cloud: AwsClients, pool: AccountPool
    ) -> None:
        self._config = config
        self._options = options
        self._cloud = cloud
        self._pool = pool
        self._lock = threading.Lock()
        self._listeners: list[Callable[[Place], None]] = []
        self._used: set[Place] = set()
        self._signing_in: list[Future[None]] = []
        self._coverage: dict[str, Coverage] = {}
        self.regional_places: set[Place] = set()

    def on_place(self, listener: Callable[[Place], None]) -> None:
        """Call it for each place that is reached. It may hear of one place several times."""
        self._listeners.append(listener)

    def start(self) -> None:
        """Begin on the accounts that config names. Listeners must have been added."""
        if self._options.wants_any(TargetKind.ACCOUNT):
            self._signing_in.append(self._pool.submit("", self._enter_configured))

    def add_used(self, places: Collection[Place]) -> None:
        """Code uses these places, so a scan of everything covers them."""
        with self._lock:
            new = set(places) - self._used
            self._used |= new
            self.regional_places |= {place for place in new if place.region}
        if self._options.only is None:
            for account, region in new:
                regions = [name for name in (region, *self._config.regions) if name]
                self._enter(account, regions, configured=False)

    def wait(self) -> list[Coverage]:
        """Wait until the listeners have heard of every place. Gives each account's coverage."""
        for entry in self._signing_in:  # the list grows as the configured accounts are listed
            entry.result()
        return [coverage for _, coverage in sorted(self._coverage.items())]

    def _enter_configured(self) -> None:
        accounts = configured_accounts(self._config, self._cloud)
        for target, reason in accounts.failures.items():
            self._coverage[target] = Coverage(target, CoverageStatus.FAILED, reason)
        for account, regions in accounts.regions.items():
            if self._options.wants(Target.of_account(account).name):
                self._enter(account, regions, configured=True)

    def _enter(self, account: str, regions: Sequence[str], configured: bool) -> None:
        entry = self._pool.submit(account, self._sign_in, account, regions, configured)
        self._signing_in.append(entry)

    def _sign_in(self, account: str, regions: Sequence[str], configured: bool) -> None:
        """An account that config names must be reached; one that only the code uses need not."""
        target = Target.of_account(account).name
        try:
            default_region = self._cloud.verify(account)
        except AwsError as error:
            if configured:
                self._coverage[target] = Coverage(target, CoverageStatus.FAILED, str(error))
            reason = f"its inventory and stacks were not read: {error}"
            skipped = Coverage(target, CoverageStatus.SKIPPED, reason, (UNREACHABLE,))
            self._coverage.setdefault(target, skipped)
            return
        if not regions and default_region:
            regions = [default_region]
        if configured and not regions:
            reason = "only its global resources were listed; give it `regions`"
            self._coverage[target] = Coverage(target, CoverageStatus.PARTIAL, reason, (NO_REGIONS,))
        elif configured:
            self._coverage[target] = Coverage(target, CoverageStatus.CHECKED)
        with self._lock:
            self.regional_places |= {Place(account, region) for region in regions}
        for region in (*regions, None):
            for listener in self._listeners:
                listener(Place(account, region))
