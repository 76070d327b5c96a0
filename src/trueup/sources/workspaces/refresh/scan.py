"""Scan states through their providers, a few at a time, and give an `Observation` for each.

A source first calls `StateScans.open` on each state, for its claims. It passes the `StateTarget`s
to `start`, which reads the first ones in the background, and takes the results from `observations`
once every source has said what it holds. Only the states in that window are in memory.
"""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

from trueup.aws.children.reads import ParentsWithChild
from trueup.model.drift.scan import Coverage, CoverageStatus
from trueup.model.errors import TrueupError, own_fault
from trueup.model.estate.workspace import Claim
from trueup.ownership.claims import parse_state
from trueup.ownership.owners import Ownership
from trueup.sources.children.candidates import read_by_place
from trueup.sources.observation import Observation, failure
from trueup.sources.source import ScanInputs
from trueup.sources.workspaces.planning.deployed import known_by
from trueup.sources.workspaces.planning.planner import PlannedWorkspace
from trueup.sources.workspaces.quick import change_detector
from trueup.sources.workspaces.quick.change_detector import ChangeDetector
from trueup.sources.workspaces.refresh.findings import (
    Examined,
    Subject,
    compare,
    examine,
    observation_of,
)
from trueup.sources.workspaces.refresh.places import Locator, OpenedState
from trueup.sources.workspaces.refresh.reader import StateReader
from trueup.store.estate import targets
from trueup.terraform.states.stored_state import StoredState

_AT_ONCE = 8
_POLL_SECONDS = 0.2
_STATES_AHEAD = 32
_BYTES_AHEAD = 8 * 2**20  # a state that is being compared takes some ten times its text
# The others come of a state that holds what no provider would have written.
_FAULTS = (TrueupError, OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError)


@dataclass(frozen=True, slots=True)
class StateTarget:
    subject: Subject
    fetch: Callable[[], bytes]
    stored: StoredState | None  # for its lock; None where only an engine can reach it
    size: int


class StateScans:
    """For one source in one scan."""

    def __init__(self, scan: ScanInputs) -> None:
        self._scan = scan
        self._locator = Locator(scan.project.config, scan.lister)
        self._reader = StateReader(scan.project, scan.cloud, scan.options, may_fetch=True)
        self._detector = ChangeDetector(scan.project, scan.lister, scan.children, scan.at)
        self._pool = ThreadPoolExecutor(_AT_ONCE)
        self._kept: dict[str, OpenedState] = {}
        self._waiting: deque[StateTarget] = deque()
        self._begun: deque[tuple[StateTarget, Future[Examined | Observation]]] = deque()

    def open(self, name: str, content: bytes) -> OpenedState:
        """Raises TrueupError if it is no state that can be read."""

        @cache
        def remembered() -> list[Claim]:
            with self._scan.project.store.read() as connection:
                return targets.claims_of(connection, name)

        return self._locator.open(name, content, remembered)

    def keep(self, name: str, opened: OpenedState) -> None:
        """Spare the first few states a second download."""
        if _fits([*(state.size for state in list(self._kept.values())), opened.size]):
            self._kept[name] = opened

    def start(self, states: Iterable[StateTarget]) -> None:
        self._waiting += states
        wanted = {target.subject.name for target in self._waiting}
        self._kept = {name: opened for name, opened in self._kept.items() if name in wanted}
        self._begin_more()

    def observations(self, ownership: Ownership) -> list[Observation]:
        finished = []
        while self._begun:
            target, future = self._begun[0]
            name = target.subject.name
            while not wait([future], _POLL_SECONDS).done:
                if self._scan.stop and self._scan.stop.is_set():
                    raise KeyboardInterrupt
            finished.append(self._finish(target, future.result(), ownership))
            if self._detector.affected_by_others([name]):
                finished[-1] = self._finish(target, self._examine(target, False), ownership)
            if target.subject.workspace is None:  # or else its plan has been counted
                self._scan.options.progress(name, None)
            self._begun.popleft()
            self._begin_more()
        self._reader.close()
        return [self._with_fingerprint(seen, compared) for seen, compared in finished]

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        self._reader.close()

    def _begin_more(self) -> None:
        while self._waiting and _fits([*(t.size for t, _ in self._begun), self._waiting[0].size]):
            target = self._waiting.popleft()
            future = self._pool.submit(self._examine, target, self._scan.options.quick)
            self._begun.append((target, future))

    def _examine(self, target: StateTarget, is_quick: bool) -> Examined | Observation:
        scan = self._scan
        subject = target.subject
        if subject.workspace is None:
            scan.options.progress(subject.name, "reading")
        try:
            opened = self._kept.pop(subject.name, None) or self.open(subject.name, target.fetch())
            self._reader.warm(opened, subject.workspace)
            chosen = self._chosen(subject, opened, is_quick)
            with ThreadPoolExecutor(1) as beside:
                beside.submit(self._fetch_children, opened, set(chosen))
                reading = self._reader.read(opened, chosen, subject.workspace)
            return examine(scan, subject, opened, reading)
        except _FAULTS as error:
            return _failure(subject, error)

    def _fetch_children(self, opened: OpenedState, addresses: Collection[str]) -> None:
        """The scan's `ChildReader` keeps the answers, so `examine` then need not wait for them."""
        held = opened.held
        parents = [claim for claim in held.claims if claim.address in addresses]
        declared = [*held.children, *held.inline]
        seen = ParentsWithChild({})
        read_by_place(self._scan.children, parents, declared, lambda _, f: not f.shown_in, seen)

    def _chosen(self, subject: Subject, opened: OpenedState, is_quick: bool) -> list[str]:
        """All of its resources or, in a quick scan, those that may have moved."""
        options = self._scan.options
        every = list(opened.document.instances)
        # Bulk calls read a whole account, which is too much for one state that someone awaits.
        if subject.stands_in or (options.only is not None and not options.quick):
            return every
        # One scan covers many states, and an event names a resource in few of them.
        written = options.written & self._detector.watch(subject.name, opened).names
        selection = self._detector.select(subject.name, written) if is_quick else None
        if selection is None:
            return every
        chosen = selection.chosen.union(self._detector.due(subject.name))
        return [address for address in every if address in chosen]

    def _finish(
        self, target: StateTarget, examined: Examined | Observation, ownership: Ownership
    ) -> tuple[Observation, PlannedWorkspace | None]:
        """Also gives what the next quick scan may build on, if it may."""
        if isinstance(examined, Observation):
            return examined, None
        try:
            compared = compare(examined, ownership)
            if why := _why_it_waits(target, examined, compared):
                reason = f"{why}, so its findings wait for the next scan"
                status = CoverageStatus.PARTIAL
                coverage = Coverage(target.subject.name, status, reason, (), is_waiting=True)
                return Observation(coverage, target.subject.tool), None
            compared = self._detector.note(compared)
            seen = observation_of(self._scan, examined, compared, ownership)
        except _FAULTS as error:
            return _failure(target.subject, error), None
        if seen.coverage.unread_owners or not all(gap.is_lasting for gap in compared.unchecked):
            return seen, None
        return seen, replace(compared, candidates=(), earlier={})

    def _with_fingerprint(
        self, seen: Observation, compared: PlannedWorkspace | None
    ) -> Observation:
        watch = self._detector.next_scan_state(compared) if compared else {}
        return replace(seen, scan_state={**seen.scan_state, change_detector.TOPIC: watch})


def _fits(sizes: Sequence[int]) -> bool:
    return len(sizes) == 1 or (len(sizes) <= _STATES_AHEAD and sum(sizes) <= _BYTES_AHEAD)


def _failure(subject: Subject, error: Exception) -> Observation:
    why = f"either it holds what no provider would have written, or {own_fault(error)}"
    is_explained = isinstance(error, TrueupError | OSError)
    return failure(subject.name, subject.tool, str(error) if is_explained else why)


def _why_it_waits(
    target: StateTarget, examined: Examined, compared: PlannedWorkspace
) -> str | None:
    """During an apply the cloud is ahead of the state, which would look like drift."""
    if not (target.stored and (compared.candidates or compared.earlier)):
        return None
    with suppress(TrueupError, OSError):  # a lock that cannot be read holds nothing back
        if (lock := target.stored.lock()) and lock.is_applying:
            return f"an apply is running: {lock}"
    if all(map(known_by(compared.earlier), compared.candidates)):
        return None
    with suppress(TrueupError, OSError):
        if parse_state(target.stored.read()).get("serial", 0) != examined.opened.document.serial:
            return "its state was written during the scan"
    return None
