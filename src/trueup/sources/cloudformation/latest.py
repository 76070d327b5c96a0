"""Find owners among the stacks that were deployed after a scan last read them."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from trueup.aws.client import AwsError
from trueup.aws.pagination import is_unserved
from trueup.model.estate.target import Place, Target
from trueup.ownership.owners import OwnerFinder, Search
from trueup.ownership.unread import UnreadOwner
from trueup.sources.cloudformation import stacks
from trueup.sources.cloudformation.observe import StackRead, existing_claims, read_stack
from trueup.sources.cloudformation.stacks import Description
from trueup.sources.source import ScanInputs
from trueup.store.estate import ownership, targets

# A stack's times are those at which an operation began, and that may have ended much later.
_LONGEST_OPERATION = timedelta(hours=2)


class StackFinder(OwnerFinder):
    """`just_read` has each stack that this scan has read, as it was then described."""

    def __init__(self, scan: ScanInputs, just_read: Mapping[str, Description]) -> None:
        self._scan = scan
        self._just_read = just_read
        self._searches: dict[Place, Search] = {}

    def latest(self, account: str | None, region: str | None) -> Search:
        """A stack in any region can declare a child of a role, a bucket or a zone."""
        if account is None:
            return Search()
        with self._scan.project.store.read() as connection:
            regions = ownership.regions_in_use(connection, account)
        config = self._scan.project.config
        listed = (entry.regions for entry in config.accounts if entry.id == account)
        regions |= {*config.regions, *(name for names in listed for name in names)}
        regions |= {region} if region else set()
        return Search.joined(self._in(Place(account, name)) for name in sorted(regions))

    def _in(self, place: Place) -> Search:
        if place not in self._searches:
            try:
                self._searches[place] = self._read(place)
            except AwsError as error:
                unsearched = f"the stacks of {place.region} ({error})"
                self._searches[place] = Search(
                    unsearched=() if is_unserved(error) else [unsearched]
                )
        return self._searches[place]

    def _read(self, place: Place) -> Search:
        scan = self._scan
        client = scan.cloud.client(place.account, "cloudformation", place.region)
        listed = {
            Target.stack(place.account, str(place.region), described["StackName"]): described
            for described in stacks.stacks(client)
        }
        with scan.project.store.read() as connection:
            names = [stack.name for stack in listed]
            # One whose resources no scan could list has no claims, and counts as new.
            known = targets.known(
                connection, [n for n in names if targets.accounts_of(connection, n)]
            )
        searches = []
        for stack, described in listed.items():
            read_at = known[stack.name].scanned_at if stack.name in known else None
            if self._has_moved(stack.name, described, read_at):
                read = read_stack(client, stack, described)
                searches.append(_search_of(read, described))
        return Search.joined(searches)

    def _has_moved(self, name: str, described: Description, read_at: datetime | None) -> bool:
        if stacks.is_deploying(described):
            return True
        if before := self._just_read.get(name):
            facts = ("StackStatus", "LastUpdatedTime")
            return any(before.get(fact) != described.get(fact) for fact in facts)
        began = described.get("LastUpdatedTime") or described.get("CreationTime")
        return read_at is None or began is None or began + _LONGEST_OPERATION > read_at


def _search_of(read: StackRead, described: Description) -> Search:
    stack = read.stack
    held = existing_claims(read)
    unread = []
    if stacks.is_deploying(described):
        unread.append(UnreadOwner(stack.name, frozenset([stack.account]), is_applying=True))
    if read.resources is None or read.unresolved:
        return Search(held.claims, held.children, unread, [f"{stack.name} ({read.problems[0]})"])
    return Search(held.claims, held.children, unread)
