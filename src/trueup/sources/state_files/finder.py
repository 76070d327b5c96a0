"""The named states' part of a search for owners: what they hold now, and what lies beside them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property

from trueup.model.errors import TrueupError
from trueup.model.text import truncate
from trueup.ownership.claims import read_state
from trueup.ownership.found_states import Listing
from trueup.ownership.owners import OwnerFinder, Search
from trueup.ownership.unread import UnreadOwner
from trueup.sources.source import ScanInputs
from trueup.sources.state_files import observe
from trueup.sources.state_files.observe import StateFiles, known_patterns, list_state_files
from trueup.sources.workspaces.state_finder import listing_of
from trueup.store.estate import targets


class StateFileFinder(OwnerFinder):
    """`versions` are those of the states that this scan has read, and `listed` is its listing."""

    def __init__(
        self,
        scan: ScanInputs,
        versions: Mapping[str, str | None],
        listed: StateFiles,
        is_a_workspaces: Callable[[str], bool],
    ) -> None:
        self._scan = scan
        self._versions = versions
        self._listed = listed
        self._is_a_workspaces = is_a_workspaces

    def latest(self, account: str | None, region: str | None) -> Search:
        return self._search

    def other_states(self) -> tuple[Sequence[Listing], Collection[str]]:
        stored = [state.stored for state in self._files.states.values()]
        containers = {state.container: state for state in stored if state.container != state.url}
        own = {state.url for state in stored if not self._is_a_workspaces(state.url)}
        return [listing_of([state]) for state in containers.values()], own

    def backends(self) -> Collection[tuple[str, str]]:
        containers = {state.stored.container for state in self._files.states.values()}
        buckets = (name.removeprefix("s3://") for name in containers if name.startswith("s3://"))
        tables = {("aws_dynamodb_table", table) for table in self._files.lock_tables}
        return {("aws_s3_bucket", bucket) for bucket in buckets} | tables

    @property
    def _files(self) -> StateFiles:
        return self._listed if self._scan.options.only is None else self._relisted

    @cached_property
    def _relisted(self) -> StateFiles:
        project = self._scan.project
        is_whole = self._scan.options.only is None
        patterns = project.config.states if is_whole else known_patterns(project)
        return list_state_files(project, self._scan.cloud, patterns)

    @cached_property
    def _search(self) -> Search:
        """Read the states that are new, or have been written since their claims were stored."""
        files = self._relisted
        with self._scan.project.store.read() as connection:
            remembered = targets.scan_state_by_target(connection, observe.TOPIC)
            accounts = targets.accounts_by_target(connection) if files.locks else {}
        versions = {name: entry["version"] for name, entry in remembered.items()}
        versions |= self._versions
        applying = [
            UnreadOwner(name, frozenset(filter(None, accounts.get(name, ()))), is_applying=True)
            for name, lock in files.locks.items()
            if lock.is_applying
        ]
        unsearched = [f"{name} ({truncate(why, 200)})" for name, why in files.failures.items()]
        searches = [Search(unread=applying, unsearched=unsearched)]
        for name, state in files.states.items():
            if state.version == versions.get(name) or self._is_a_workspaces(state.stored.url):
                continue
            try:
                held = read_state(name, state.stored.read())
                searches.append(Search(held.claims, held.children))
            except (TrueupError, OSError) as error:
                searches.append(Search(unsearched=[f"{name} ({truncate(str(error), 200)})"]))
        return Search.joined(searches)
