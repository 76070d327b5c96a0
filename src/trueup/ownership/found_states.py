"""Read the states that lie beside a project's own, to learn what other code holds.

A source lists each container, such as a bucket, and `refresh` brings the store's copy up to date.
It reads only the states whose version has changed, and keeps only the ids of their AWS resources.
A found state gives ownership and no findings.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from trueup.diff.masking_gate import mask_claim
from trueup.model.errors import TrueupError
from trueup.model.secrets.text import mask_text
from trueup.model.text import counted, storable, truncate
from trueup.ownership.claims import Claims, read_state
from trueup.ownership.index import is_too_vague
from trueup.ownership.unread import StateLock, UnreadOwner
from trueup.project import Project
from trueup.store.database import Connection
from trueup.store.estate import found_states
from trueup.store.estate.found_states import FoundState

# The limits of one search in one container. What is left over is read by the next.
MOST_READS = 10_000
MOST_BYTES = 8 * 2**30
MOST_FAILURES = 200
LARGEST_FOUND_STATE = 64 * 2**20
_READERS = 8
_BYTES_AT_ONCE = 32 * 2**20  # parsed JSON takes several times the room of its text
_STATES_AT_ONCE = 100
_NOT_REACHED = "the search ended at its limit, and the next scan goes on"
_INSTANCE_KEY = re.compile(r'\[(?:\d+|"(?:[^"\\]|\\.)*")\]')


@dataclass(frozen=True, slots=True)
class ListedState:
    url: str
    version: str | None  # changes whenever the state does; with None it is read each time
    read: Callable[[], bytes | None]  # None if it turns out to be no state
    size: int = 0


@dataclass(frozen=True, slots=True)
class Listing:
    """What one container holds. Its locks must have been read no later than its versions."""

    container: str
    states: Sequence[ListedState] = ()  # the likeliest owners first
    locks: Mapping[str, StateLock] = field(default_factory=dict)  # by the state's URL
    problem: str | None = None  # why the list may not be whole
    is_stored: bool = False  # it was not listed again, and the store's copy stands for it


@dataclass(frozen=True, slots=True)
class FoundStates:
    urls: set[str] = field(default_factory=set)  # of those whose claims count
    applying: list[UnreadOwner] = field(default_factory=list)
    searched: list[str] = field(default_factory=list)
    unsearched: list[str] = field(default_factory=list)


def refresh(project: Project, listings: Sequence[Listing], own: Collection[str]) -> FoundStates:
    """`own` are the URLs of the states that the project reads as its targets."""
    found = FoundStates()
    for listing in listings:
        stored = _refresh_one(project, listing, own)
        others = [state for url, state in stored.items() if url not in own]
        found.urls.update(state.url for state in others)
        found.applying.extend(
            UnreadOwner(url, _accounts(stored.get(url)), is_applying=True)
            for url, lock in listing.locks.items()
            if lock.is_applying and url not in own
        )
        if read := sum(bool(state.lineage) for state in others):
            is_single = listing.container in stored
            many = f"{counted(read, 'other state')} in {listing.container}"
            found.searched.append(listing.container if is_single else many)
        found.unsearched.extend(_problems(listing, others))
    return found


def _refresh_one(project: Project, listing: Listing, own: Collection[str]) -> dict[str, FoundState]:
    listed = {state.url: state for state in listing.states}
    with project.store.read() as connection:
        others = [url for url in listed if url not in own]
        stored = found_states.known(connection, listing.container, others)
    if listing.is_stored:
        return stored
    if listing.problem is None and (gone := stored.keys() - listed.keys()):
        with project.store.write() as connection:
            found_states.forget(connection, gone)
        stored = {url: state for url, state in stored.items() if url not in gone}
    changed = [
        state
        for url, state in listed.items()
        if url not in own
        and (state.version is None or url not in stored or stored[url].version != state.version)
    ]
    # Those that failed last time go last, so that denied ones cannot keep the search from the rest.
    changed.sort(key=lambda state: state.url in stored and stored[state.url].problem is not None)
    waiting = {state.url for state in changed}
    for answers in _read_within_limits(changed):
        with project.store.write() as connection:
            for state, answer in answers:
                row = _save(connection, listing.container, state, answer, stored.get(state.url))
                stored[state.url] = row
                waiting.remove(state.url)
    for url in waiting:
        row = stored.get(url) or FoundState(url, listing.container)
        stored[url] = replace(row, problem=row.problem or _NOT_REACHED)
    return stored


@dataclass(frozen=True, slots=True)
class _Answer:
    held: Claims | None = None
    problem: str | None = None
    may_pass: bool = False  # it could not be fetched, so the next search tries again


def _read_within_limits(
    states: Sequence[ListedState],
) -> Iterator[list[tuple[ListedState, _Answer]]]:
    failures = 0
    size = 0
    with ThreadPoolExecutor(_READERS) as pool:
        for batch in _small_batches(states[:MOST_READS]):
            answers = list(zip(batch, pool.map(_read, batch), strict=True))
            yield answers
            failures += sum(answer.may_pass for _, answer in answers)
            size += sum(min(state.size, LARGEST_FOUND_STATE) for state in batch)
            if failures >= MOST_FAILURES or size >= MOST_BYTES:
                return


def _small_batches(states: Sequence[ListedState]) -> Iterator[list[ListedState]]:
    batch: list[ListedState] = []
    size = 0
    for state in states:
        if batch and (len(batch) == _STATES_AT_ONCE or size + state.size > _BYTES_AT_ONCE):
            yield batch
            batch = []
            size = 0
        batch.append(state)
        size += state.size
    if batch:
        yield batch


def _read(state: ListedState) -> _Answer:
    try:
        content = state.read()
    except (TrueupError, OSError) as error:
        return _Answer(problem=str(error), may_pass=True)
    if not content:
        return _Answer()
    try:
        return _Answer(_ids_only(read_state(state.url, content)))
    except TrueupError as error:
        return _Answer(problem=str(error))


def _ids_only(held: Claims) -> Claims:
    """Another provider's id may be a secret itself, and so may an instance's key."""
    claims = [
        mask_claim(replace(claim, address=_INSTANCE_KEY.sub("", claim.address)))
        for claim in held.claims
        if claim.resource_type.startswith(("aws_", "awscc_"))
    ]
    children = [
        replace(child, address=_INSTANCE_KEY.sub("", child.address))
        for child in held.children
        if not is_too_vague(child)
    ]
    return Claims(claims, children, (), held.lineage or "unnamed", held.accounts_read)


def _save(
    connection: Connection,
    container: str,
    state: ListedState,
    answer: _Answer,
    before: FoundState | None,
) -> FoundState:
    """A state that cannot be fetched keeps its last claims, as a workspace that fails does."""
    problem = answer.problem and storable(truncate(mask_text(answer.problem), 200))
    if answer.may_pass:
        row = replace(before or FoundState(state.url, container), version=None, problem=problem)
        found_states.save(connection, row)
        return row
    held = answer.held or Claims([], [])
    accounts = {claim.account for claim in held.claims if claim.account} | set(held.accounts_read)
    row = FoundState(state.url, container, state.version, held.lineage, sorted(accounts), problem)
    found_states.save(connection, row)
    found_states.replace_claims(connection, state.url, held.claims, held.children)
    return row


def _accounts(state: FoundState | None) -> frozenset[str]:
    return frozenset(state.accounts if state else ())


def _problems(listing: Listing, states: Sequence[FoundState]) -> Iterator[str]:
    if listing.problem:
        yield f"{listing.container} ({truncate(mask_text(listing.problem), 200)})"
    failed = [state for state in states if state.problem]
    if len(failed) == 1:
        yield f"{failed[0].url} ({failed[0].problem})"
    elif failed:
        commonest = Counter(state.problem for state in failed).most_common(1)[0][0]
        yield f"{len(failed)} states in {listing.container} (mostly: {commonest})"
