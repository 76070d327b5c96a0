"""A workspace's code, state and cloud at one moment."""

import hashlib
import json
from dataclasses import dataclass

from trueup.aws.children.reads import ChildReader
from trueup.aws.client import AwsClients
from trueup.aws.inventory.digests import BulkReader
from trueup.model.drift.finding import Tool
from trueup.model.estate.target import Place
from trueup.sources.workspaces.quick.child_fingerprint import ChildFingerprint, child_fingerprint
from trueup.sources.workspaces.quick.cloud_fingerprint import (
    CloudDigest,
    cloud_digests,
    places_of,
    short_digest,
)
from trueup.sources.workspaces.quick.held import HeldResource, held_in
from trueup.terraform.engine import code_fingerprint
from trueup.terraform.sessions import LazySession


@dataclass(frozen=True, slots=True)
class WorkspaceFingerprint:
    inputs: str  # a digest of its code, variables and state
    code: code_fingerprint.CodeFingerprint
    serial: int | None  # of its state
    held: dict[str, HeldResource]
    places: set[Place]
    cloud: dict[str, CloudDigest]
    children: ChildFingerprint

    @property
    def names(self) -> set[str]:
        return {name for resource in self.held.values() for name in resource.names}

    @property
    def unwatched(self) -> list[str]:
        return [address for address in self.cloud if not self.shows_all_of(address)]

    def shows_all_of(self, address: str) -> bool:
        return self.cloud[address].is_whole and address not in self.children.left_out


@dataclass(frozen=True, slots=True)
class CloudReaders:
    clients: AwsClients
    bulk: BulkReader
    children: ChildReader
    child_read_limit: int


def take_fingerprint(
    session: LazySession, cloud: CloudReaders, settings: str
) -> WorkspaceFingerprint:
    workspace = session.workspace
    if workspace.engine is Tool.TERRAGRUNT:  # only Terragrunt knows all that a unit reads
        workspace = session.opened().workspace
    code = code_fingerprint.fingerprint(workspace)
    state = session.read_state()
    held = held_in(state)
    places = places_of(cloud.clients, workspace, held.values())
    inputs = short_digest(settings, workspace.engine, code.digest, hashlib.sha256(state).digest())
    serial = json.loads(state).get("serial")
    digests = cloud_digests(cloud.bulk, held, places)
    children = child_fingerprint(cloud.children, held, places, cloud.child_read_limit)
    return WorkspaceFingerprint(inputs, code, serial, held, places, digests, children)
