"""Find and read the state files that config names."""

import glob
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from trueup.aws.client import AwsClients
from trueup.aws.s3_objects import read_object, state_keys
from trueup.model.errors import TrueupError
from trueup.model.estate.target import Target
from trueup.model.estate.workspace import AwsAccess
from trueup.ownership.claims import LARGEST_STATE, Claims, read_state
from trueup.project import Project

_S3 = "s3://"
_READERS = 4
_Source = tuple[str, Callable[[], bytes]]


class StateFile(NamedTuple):
    target: str
    held: Claims | None  # None if it could not be read
    problem: str = ""


def state_readers(
    project: Project, cloud: AwsClients, pattern: str
) -> dict[str, Callable[[], bytes]]:
    """By target, a way to read each state that one entry of `states` names."""
    found = _in_s3(cloud, pattern) if pattern.startswith(_S3) else _local(project, pattern)
    return {Target.state_file(path).name: read for path, read in found}


def list_state_files(
    project: Project, cloud: AwsClients
) -> tuple[dict[str, Callable[[], bytes]], list[StateFile]]:
    """A way to read each file, by its target's name, and the patterns that could not be listed."""
    readers: dict[str, Callable[[], bytes]] = {}
    failed = []
    for pattern in project.config.states:
        try:
            found = state_readers(project, cloud, pattern)
            if not found:
                raise TrueupError("no state file is there; mend or remove its entry in `states`")
            readers |= found
        except TrueupError as error:
            failed.append(StateFile(Target.state_file(pattern).name, None, str(error)))
    return readers, failed


def read_state_files(
    project: Project, cloud: AwsClients, is_wanted: Callable[[str], bool]
) -> Iterator[StateFile]:
    readers, failed = list_state_files(project, cloud)
    yield from failed
    wanted = {name: read for name, read in readers.items() if is_wanted(name)}
    with ThreadPoolExecutor(_READERS) as pool:
        yield from pool.map(_read, wanted, wanted.values())


def _read(target: str, read: Callable[[], bytes]) -> StateFile:
    try:
        return StateFile(target, read_state(target, read()))
    except (TrueupError, OSError) as error:
        return StateFile(target, None, str(error))


def _local(project: Project, pattern: str) -> list[_Source]:
    base = project.config.base(project.root)
    named = Path(pattern.replace("\\", "/")).expanduser()
    whole = str(named / "**/*.tfstate" if (base / named).is_dir() else named)
    files = (base / name for name in glob.glob(whole, root_dir=base, recursive=True))  # noqa: PTH207
    return [
        (os.path.relpath(file, project.root), partial(_read_file, file))
        for file in sorted(files)
        if file.is_file()
    ]


def _read_file(file: Path) -> bytes:
    if file.stat().st_size > LARGEST_STATE:
        raise TrueupError(f"it is over {LARGEST_STATE >> 20} MB")
    return file.read_bytes()


def _in_s3(cloud: AwsClients, url: str) -> list[_Source]:
    bucket, _, pattern = url.removeprefix(_S3).partition("/")
    client = cloud.client_by(AwsAccess(), "s3")
    return [
        (f"{_S3}{bucket}/{key}", partial(read_object, client, bucket, key, LARGEST_STATE))
        for key in state_keys(client, bucket, pattern)
    ]
