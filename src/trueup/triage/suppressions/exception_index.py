"""The live exceptions, by the finding that each is on."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from trueup.model.drift.decision import DriftException, claim_of, resource_of
from trueup.model.drift.finding import ChangeRecord, Finding
from trueup.model.estate.cloud_object import ObjectIndex, object_of
from trueup.store.database import Connection
from trueup.store.triage import decisions


class ExceptionIndex:
    def __init__(self, connection: Connection, at: datetime) -> None:
        self._connection = connection
        self._live = {e.id: e for e in decisions.live_exceptions(connection, at)}
        self._by_place: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._by_object: ObjectIndex[str] = ObjectIndex()
        for exception in self._live.values():
            self._by_place[exception.workspace, exception.resource].append(exception.id)
            if exception.bound_to:
                self._by_object.add(object_of(exception.bound_to), exception.id)

    def on(self, finding: Finding) -> list[DriftException]:
        in_place = self._by_place.get((finding.workspace, resource_of(finding)), [])
        names = dict.fromkeys([*in_place, *self._by_object.find(object_of(finding))])
        return [self._live[name] for name in names if self._live[name].is_on(finding)]

    def follow(self, finding: Finding, records: Sequence[ChangeRecord]) -> None:
        """Give each exception for these values their object, and the name that it now has."""
        place = {"workspace": finding.workspace, "resource": resource_of(finding)}
        for exception in self.on(finding):
            has_moved = (exception.workspace, exception.resource) != tuple(place.values())
            is_for_these = any(record.mark in exception.marks for record in records)
            if is_for_these and (has_moved or exception.bound_to is None):
                self.change(exception, bound_to=claim_of(finding), **place)

    def change(self, exception: DriftException, **values: Any) -> None:
        decisions.exceptions.set(self._connection, exception.id, **values)
        self._live[exception.id] = replace(exception, **values)
