"""Find and read the state files that config names."""

import glob
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from trueup.aws.client import AwsClients
from trueup.model.errors import TrueupError
from trueup.model.finding import Tool
from trueup.model.proof import Proof
from trueup.model.scan import Coverage, CoverageStatus
from trueup.model.target import Target
from trueup.model.workspace import AwsAccess
from trueup.ownership.claims import Claims
from trueup.project import Project
from trueup.sources.observation import Observation, failure
from trueup.sources.state_files.parse import LARGEST_STATE, read_state
from trueup.sources.state_files.s3 import read_object, state_keys

_S3 = "s3://"
_READERS = 4
_Source = tuple[str, Callable[[], bytes]]


def observe_states(
    project: Project, cloud: AwsClients, wanted: Callable[[str], bool]
) -> Iterator[tuple[Observation, Claims | None]]:
    sources: dict[str, Callable[[], bytes]] = {}
    for pattern in project.config.states:
        try:
            found = _in_s3(cloud, pattern) if pattern.startswith(_S3) else _local(project, pattern)
            if not found:
                raise TrueupError("no state file is there; mend or remove its entry in `states`")
            named = {Target.state_file(path).name: read for path, read in found}
            sources |= {name: read for name, read in named.items() if wanted(name)}
        except TrueupError as error:
            yield failure(Target.state_file(pattern).name, Tool.INVENTORY, str(error)), None
    with ThreadPoolExecutor(_READERS) as pool:
        yield from pool.map(_observe, sources, sources.values())


def _observe(target: str, read: Callable[[], bytes]) -> tuple[Observation, Claims | None]:
    try:
        held = read_state(target, read())
    except (TrueupError, OSError) as error:
        return failure(target, Tool.INVENTORY, str(error)), None
    coverage = Coverage(
        target, CoverageStatus.SKIPPED, "read for what it owns; it has no code here"
    )
    return Observation(
        coverage,
        Tool.INVENTORY,
        claims=held.claims,
        child_claims=held.children,
        proof=Proof(is_whole=True),
    ), held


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
