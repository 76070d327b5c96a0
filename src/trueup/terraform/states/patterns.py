"""List the states that an entry of `states`, or a `--states` flag, names.

`list_states` takes a local glob, an `s3://` URL or an HCP Terraform organisation. It reads no
state, and gives each with a version by which a later listing shows whether it has been written.
"""

import glob
import os
import re
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from trueup.aws.client import AwsClients
from trueup.model.drift.finding import Tool
from trueup.model.errors import TrueupError
from trueup.model.estate.workspace import Workspace
from trueup.ownership.unread import StateLock
from trueup.terraform.states.backends import LocalState
from trueup.terraform.states.hcp import HcpState
from trueup.terraform.states.location import StateLocation
from trueup.terraform.states.s3 import LOCK_FILE, S3State, may_be_a_state
from trueup.terraform.states.stored_state import StoredState

_S3 = re.compile(r"s3://(?P<bucket>[^/]+)/?(?P<keys>.*)", re.DOTALL)
_HCP = re.compile(
    r"(hcp://|https://(?P<host>[\w.:-]+)/(app/)?|app\.terraform\.io/(app/)?)"
    r"(?P<organization>[\w-]+)(/workspaces)?(/(?P<workspaces>[^/]+))?/?"
)
_URL = re.compile(r"[a-z][a-z0-9+]*://")
_MOST_UNNAMED = 5000  # objects that have to be opened to see whether they are states
_READERS = 8


@dataclass(frozen=True, slots=True)
class NamedState:
    name: str  # its URL, or its path from the scanned folder
    stored: StoredState
    version: str | None
    size: int = 0


@dataclass(frozen=True, slots=True)
class NamedStates:
    states: list[NamedState]
    locks: Mapping[str, StateLock] = field(default_factory=dict)  # by name
    lock_table: str | None = None  # in DynamoDB


def is_local(pattern: str) -> bool:
    return not (_URL.match(pattern) or _HCP.fullmatch(pattern))


def list_states(pattern: str, root: Path, base: Path, cloud: AwsClients) -> NamedStates:
    """A local pattern is relative to `base`. Raises TrueupError or OSError."""
    reader = Workspace("", root, root, Tool.TOFU)
    if in_s3 := _S3.fullmatch(pattern):
        return _in_s3(in_s3["bucket"], in_s3["keys"], reader, cloud)
    if in_hcp := _HCP.fullmatch(pattern):
        settings = {"hostname": in_hcp["host"], "organization": in_hcp["organization"]}
        organization = HcpState(StateLocation("remote", settings, "default", reader))
        return _in_hcp(organization, in_hcp["workspaces"] or "*")
    if not is_local(pattern):
        raise TrueupError(
            "trueup lists states by a path, `s3://BUCKET/PREFIX` or `hcp://ORGANIZATION`; for "
            "another backend, give the files that `state pull` prints"
        )
    return _local(pattern, base, reader)


def _local(pattern: str, base: Path, reader: Workspace) -> NamedStates:
    named = Path(pattern.replace("\\", "/")).expanduser()
    whole = str(named)
    if (base / named).exists():  # its name may hold what a glob takes for a wildcard
        whole = glob.escape(whole) + ("/**/*.tfstate" if (base / named).is_dir() else "")
    files = (base / name for name in glob.glob(whole, root_dir=base, recursive=True))  # noqa: PTH207
    states = []
    for file in sorted(filter(Path.is_file, files)):
        stored = LocalState(StateLocation("local", {"path": str(file)}, "default", reader))
        status = file.stat()
        version = f"{status.st_mtime_ns} {status.st_size}"
        states.append(
            NamedState(os.path.relpath(file, reader.root), stored, version, status.st_size)
        )
    locks = {
        state.name: lock
        for state in states
        if os.access(state.stored.url, os.R_OK) and (lock := state.stored.lock())
    }
    return NamedStates(states, locks)


def _in_s3(bucket: str, keys: str, reader: Workspace, cloud: AwsClients) -> NamedStates:
    """`keys` is one key, a pattern with `*`, or a prefix under which every state counts."""

    def state_at(key: str, **more: str) -> S3State:
        settings = {"bucket": bucket, "key": key, **more}
        return S3State(StateLocation("s3", settings, "default", reader), cloud)

    objects = {entry["Key"]: entry for entry in state_at("").objects(keys.partition("*")[0])}
    if keys in objects and not keys.endswith("/"):
        chosen = [keys]
    else:
        wanted = keys if "*" in keys else f"{glob.escape(keys)}*"
        fitting = [key for key in objects if fnmatchcase(key, wanted) and may_be_a_state(key)]
        unnamed = [key for key in fitting if not key.endswith(".tfstate") and objects[key]["Size"]]
        if len(unnamed) > _MOST_UNNAMED:
            raise TrueupError(
                f"over {_MOST_UNNAMED:,} objects there are not named as states; narrow it, as in "
                f"s3://{bucket}/{keys.partition('*')[0]}*.tfstate"
            )
        with ThreadPoolExecutor(_READERS) as pool:
            are_states = pool.map(S3State.begins_as_a_state, map(state_at, unnamed))
            found = {key for key, is_one in zip(unnamed, are_states, strict=True) if is_one}
        chosen = [key for key in fitting if key.endswith(".tfstate") or key in found]
    if not chosen:
        return NamedStates([])
    newest = max(chosen, key=lambda key: objects[key]["LastModified"])
    locking = state_at(newest).lock_settings()
    locks = state_at(newest, **locking).locks_in_dynamodb()
    states = []
    for key in chosen:
        state = state_at(key, **locking)
        states.append(NamedState(state.url, state, objects[key]["ETag"], objects[key]["Size"]))
        if key + LOCK_FILE in objects and (lock := state_at(key).lock()):
            locks[state.url] = lock
    return NamedStates(states, locks, locking.get("dynamodb_table"))


def _in_hcp(organization: HcpState, workspaces: str) -> NamedStates:
    listing = organization.listing([])
    if listing.problem:
        raise TrueupError(listing.problem)
    states = [
        NamedState(f"https://{listed.url}", organization.beside(name), listed.version)
        for listed in listing.states
        if fnmatchcase(name := listed.url.rpartition("/")[2], workspaces)
    ]
    return NamedStates(states, {f"https://{url}": lock for url, lock in listing.locks.items()})
