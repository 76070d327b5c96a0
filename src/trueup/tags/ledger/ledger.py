"""Claims, writes, holds, locks and audit records. `open_ledger` picks the store or DynamoDB."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from pydantic import TypeAdapter, ValidationError

from trueup.aws.tags.tag_table import AUDIT, open_table
from trueup.config.schema import Config
from trueup.model.clock import now
from trueup.model.errors import TrueupError
from trueup.model.estate.tags import Quarantine, TagEvent, TagOutcome, TagResource, TagWrite
from trueup.store.database import Store
from trueup.store.tags.records import SqlRecords
from trueup.store.tags.reports import HOLD, HOLD_JSON
from trueup.store.triage import audit, locks
from trueup.store.triage.locks import Lock, Scope

WORKER = "trueup tags worker"
_CLAIM = "claim"
_LOCK = "lock"
_LOCK_JSON = TypeAdapter(Lock)


class Records(Protocol):
    """Texts by kind and name, which may expire. `SqlRecords` and `DynamoRecords` keep them."""

    def get(self, kind: str, names: Collection[str] | None = None) -> dict[str, str]: ...
    def put(self, kind: str, bodies: Mapping[str, str], until: datetime | None = None) -> None: ...
    def delete(self, kind: str, names: Collection[str]) -> None: ...
    def claim(
        self, kind: str, names: Collection[str], holder: str, until: datetime
    ) -> set[str]: ...
    def release(self, kind: str, names: Collection[str], holder: str) -> None: ...
    def writes_on(self, arns: Collection[str]) -> list[TagWrite]: ...
    def change_writes(self, saved: Sequence[TagWrite], removed: Sequence[TagWrite]) -> None: ...
    def audit(self, entries: Sequence[audit.AuditEntry]) -> None: ...


@dataclass(frozen=True, slots=True)
class Ledger:
    records: Records
    store: Store | None  # beside a table, it still gives its scans and its locks
    who: str = WORKER

    def claim(self, arns: Collection[str], holder: str, until: datetime) -> set[str]:
        return self.records.claim(_CLAIM, arns, holder, until)

    def unclaim(self, arns: Collection[str], holder: str) -> None:
        self.records.release(_CLAIM, arns, holder)

    def change_writes(self, saved: Sequence[TagWrite], removed: Sequence[TagWrite] = ()) -> None:
        if saved or removed:
            self.records.change_writes(saved, removed)

    def stops(self, resources: Sequence[TagResource]) -> dict[str, tuple[TagOutcome, str]]:
        """Those that are in quarantine or under a lock, by ARN."""
        found = {}
        held = self.locks()
        for resource in resources:
            names = set(filter(None, (resource.arn, resource.resource_id, resource.address)))
            for lock in held:
                if lock.covers(resource.workspace, resource.account, names):
                    found[resource.arn] = TagOutcome.LOCKED, str(lock)
        for hold in self.holds([resource.arn for resource in resources]):
            found[hold.resource.arn] = TagOutcome.QUARANTINED, f"in quarantine: {hold.reason}"
        return found

    def locks(self) -> list[Lock]:
        held = locks.in_force(self.store) if self.store else []
        try:
            held += map(_LOCK_JSON.validate_json, self.records.get(_LOCK).values())
        except (TrueupError, ValidationError) as error:  # a lock that cannot be read is held
            held.append(locks.new_lock(Scope.UNKNOWN, "", "", str(error), None))
        return held

    def lock(self, lock: Lock) -> None:
        self.records.put(_LOCK, {lock.id: _LOCK_JSON.dump_json(lock).decode()}, lock.expires_at)
        self.audit([TagEvent("lock", "done", str(lock), detail={"lock": lock.id})])

    def unlock(self, lock_id: str) -> bool:
        held = bool(self.records.get(_LOCK, [lock_id]))
        if held:
            self.records.delete(_LOCK, [lock_id])
            self.audit([TagEvent("unlock", "done", "", detail={"lock": lock_id})])
        return held

    def holds(self, arns: Collection[str] | None = None) -> list[Quarantine]:
        return [HOLD_JSON.validate_json(body) for body in self.records.get(HOLD, arns).values()]

    def hold(self, resource: TagResource, reason: str) -> Quarantine:
        """A resource that is already held keeps its first reason and time."""
        if earlier := self.holds([resource.arn]):
            return earlier[0]
        hold = Quarantine(resource, reason, now())
        self.records.put(HOLD, {resource.arn: HOLD_JSON.dump_json(hold).decode()})
        return hold

    def release(self, arn: str, who: str, reason: str) -> bool:
        held = self.holds([arn])
        if held:
            self.audit([TagEvent("release", "done", reason, held[0].resource)], who)
            self.records.delete(HOLD, [arn])
        return bool(held)

    def audit(self, events: Sequence[TagEvent], who: str | None = None) -> None:
        self.records.audit([_entry(event, who or self.who) for event in events])

    def table_trail(self) -> Iterator[str]:
        """The audit records of a table, as JSON, oldest first."""
        return (body for _, body in sorted(self.records.get(AUDIT).items()))


def _entry(event: TagEvent, who: str) -> audit.AuditEntry:
    subject = event.resource.arn if event.resource else str(event.detail.get("message", "tags"))
    return audit.AuditEntry(
        who, f"tag-{event.action}", event.outcome, subject, event.reason, event.detail
    )


def open_ledger(config: Config, store: Store | None, who: str = WORKER) -> Ledger:
    if config.tags.table:
        return Ledger(open_table(config.tags.table), store, who)
    assert store
    return Ledger(SqlRecords(store), store, who)
