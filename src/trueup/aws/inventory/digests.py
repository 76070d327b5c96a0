"""A quick scan asks one `BulkReader` for each resource's digest. Each bulk call is made once."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Hashable
from datetime import datetime
from typing import TypeVar

from trueup.aws.client import AwsError
from trueup.aws.cloudtrail.history import EventHistory, write_events
from trueup.aws.inventory.lister import Lister, canonical_text
from trueup.aws.pagination import pages
from trueup.aws.rows.service import BulkRead
from trueup.aws.services import row_for
from trueup.aws.single_flight import SingleFlight

T = TypeVar("T")
Digests = dict[str, list[str]]  # by each id of a resource


class BulkReader:
    """Reads digests for a quick scan, from any thread. A read that fails gives None."""

    def __init__(self, lister: Lister) -> None:
        self._lister = lister
        self._cloud = lister.cloud
        self._answers = SingleFlight()

    def digests(self, resource_type: str, account: str, region: str | None) -> list[Digests | None]:
        """One answer for each call that shows something of the type."""
        found = []
        row = row_for(resource_type)
        listing = row.listing
        if listing and (listing.is_global or region):
            place = (account, None if listing.is_global else region)
            found.append(
                self._once((resource_type, place), lambda: self._list(resource_type, *place))
            )
        read = row.completed_by or row.partly_shown_by
        if read and (read.is_global or region):
            where = (account, None if read.is_global else region)
            found.append(self._once((read.call, where), lambda: self._read(read, *where)))
        return found

    def events(self, account: str, region: str | None, since: datetime) -> EventHistory | None:
        key = (account, region, since)
        return self._once(key, lambda: write_events(self._cloud, account, region, since))

    def _once(self, key: Hashable, read: Callable[[], T]) -> T | None:
        try:
            return self._answers.ask(key, read)
        except AwsError:
            return None

    def _list(self, resource_type: str, account: str, region: str | None) -> Digests:
        items = self._lister.items(account, region, resource_type)
        return {key: [item.digest] for item in items for key in item.keys}

    def _read(self, read: BulkRead, account: str, region: str | None) -> Digests:
        client = self._cloud.client(account, read.service, region)
        found: Digests = defaultdict(list)
        for page in pages(client, read.call, **read.arguments):
            for name, key in read.lists.items():
                for item in json.loads(json.dumps(page.get(name, []), default=str)):
                    digest = hashlib.sha256(
                        canonical_text(item, read.volatile).encode()
                    ).hexdigest()
                    found[item[key]].append(digest)
                    for group in item.get("GroupList", ()):  # only its members know of a group
                        found[group].append(item[key])
        return dict(found)
