"""Tell, with no engine, whether anything that decides what a workspace declares has changed.

`fingerprint` covers the code, the files that it names, variables and backend settings. Quick scans
compare its `digest`. Adoption and tag manifests keep its parts, `sources_of` and `settings_of`, and
`digest_of` checks one source again without the workspace.

An approval is given on one machine and carried out on another, where untracked files and the
environment differ. It binds to `code_digest`, which covers only the code and its variable files.
"""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from trueup.config.load import FILE_NAMES
from trueup.model.drift import decision
from trueup.model.errors import TrueupError
from trueup.model.estate.workspace import Workspace
from trueup.model.secrets.hashing import keyed_hash
from trueup.terraform.engine.data_dir import users_data
from trueup.terraform.engine.diagnostics import variable_files
from trueup.terraform.engine.environment import settings_starting
from trueup.terraform.engine.lock_file import LOCK_FILE
from trueup.terraform.engine.reach import Reach, reach_of
from trueup.terraform.hcl.outline import SUFFIXES, code_files, local_modules

_LARGEST_READ = 2**20  # bigger files count by their size and time
_MOST_FILES = 20_000  # in one folder that the code names
_SETTINGS = ("TF_VAR_", "TF_CLI_ARGS", "TF_AWS_", "AWS_REGION", "AWS_DEFAULT_REGION", "AWS_PROFILE")
_ALWAYS = (*SUFFIXES, ".hcl", ".tfvars", ".tfvars.json")
_READS_FILES = re.compile(rb"(?<!pro)file")
_ABSOLUTE = re.compile(rb'file\w*\s*\(\s*(?:pathexpand\s*\(\s*)?"([~/][^"$]*)"')
_TOOLS_OWN = (".git", ".trueup", ".terraform", ".terragrunt-cache")
# A source is the path of a file, of a folder for the code in it, or of a folder and one of these.
_NEIGHBOURS = "*"  # every file directly in it
_TREE = "**"  # every file below it

Stamp = tuple[int, int, int] | None


@dataclass(frozen=True, slots=True)
class CodeFingerprint:
    digest: str
    stamps: dict[Path, Stamp]

    def is_untouched(self) -> bool:
        """False after any write since it was taken, also one that was undone."""
        return all(_stamp(path) == stamp for path, stamp in self.stamps.items())


def fingerprint(workspace: Workspace) -> CodeFingerprint:
    """A remote module counts by its source and version, which are in the code that calls it."""
    directory = workspace.directory
    reach = reach_of(workspace, local_modules(directory))
    files = {source: _files_of(source) for source in _sources(reach)}
    watched = [*reach.code, *(file for listed in files.values() for file in listed)]
    stamps = {path: _stamp(path) for path in watched}
    # Relative paths, so that a checkout in another place has the same digest.
    digests = {
        os.path.relpath(source, directory): digest
        for source, listed in files.items()
        if (digest := _digest(source, listed))
    }
    return CodeFingerprint(decision.digest_of(settings_of(workspace), digests)[:32], stamps)


def sources_of(workspace: Workspace) -> dict[str, str]:
    """The digest of each file and folder that the fingerprint covers, by its absolute path."""
    return sources_in(reach_of(workspace, local_modules(workspace.directory)))


def sources_in(reach: Reach) -> dict[str, str]:
    return {str(source): digest_of(source) for source in _sources(reach)}


def digest_of(source: Path) -> str:
    """The digest of one source as it is now. Empty if it is unreadable, or too large to watch."""
    try:
        return _digest(source, _files_of(source))
    except (OSError, TrueupError):
        return ""


def settings_of(workspace: Workspace) -> str:
    settings = settings_starting(workspace, *_SETTINGS)
    var_files = [os.path.relpath(file, workspace.directory) for file in workspace.var_files]
    given = [dict(workspace.variables), var_files, list(workspace.backend_config)]
    return keyed_hash([workspace.name, settings, *given])


def code_digest(workspace: Workspace) -> str:
    folders = local_modules(workspace.directory)
    files = [file for folder in folders for file in code_files(folder, workspace.engine)]
    files += [*variable_files(workspace), *workspace.directory.glob("terragrunt.hcl")]
    return decision.digest_of([file.read_bytes().replace(b"\r\n", b"\n").hex() for file in files])


def _sources(reach: Reach) -> Iterator[Path]:
    workspace = reach.workspace
    directory = workspace.directory
    yield from (directory / LOCK_FILE, users_data(workspace) / "terraform.tfstate")
    yield from (directory / item for item in workspace.backend_config if "=" not in item)
    yield from workspace.var_files
    named = reach.named_paths() - reach.code.keys()
    for folder, code in reach.code.items():
        # Code that reads files may work their names out, so then its neighbours count too.
        yield folder / _NEIGHBOURS if _READS_FILES.search(code) else folder
        named |= {Path(os.path.expanduser(os.fsdecode(p))) for p in _ABSOLUTE.findall(code)}  # noqa: PTH111
    # Most lead nowhere. Unlike Path's method, this does not raise on a name that is too long.
    for path in sorted(filter(os.path.exists, named)):
        if path.is_file():
            yield path
        elif path.is_dir():
            yield path / _TREE


def _files_of(source: Path) -> list[Path]:
    if source.name == _TREE:
        files = list(islice(_files_below(source.parent), _MOST_FILES + 1))
        if len(files) > _MOST_FILES:
            raise TrueupError("the code names too many files to watch")
        return files
    if source.name == _NEIGHBOURS:
        return [file for file in _entries(source.parent) if file.name not in FILE_NAMES]
    if source.is_dir():
        return [file for file in _entries(source) if file.name.endswith(_ALWAYS)]
    return [source]


def _entries(folder: Path) -> list[Path]:
    names = sorted(entry.name for entry in os.scandir(folder))
    return [folder / name for name in names if not (name.startswith(".") or _is_state(name))]


def _files_below(top: Path) -> Iterator[Path]:
    for folder, inner, names in os.walk(top):
        inner[:] = sorted(n for n in inner if n not in _TOOLS_OWN and not _is_state(n))
        yield from (Path(folder, name) for name in sorted(names) if not _is_state(name))


def _digest(source: Path, files: Iterable[Path]) -> str:
    readable = [file for file in files if os.access(file, os.R_OK) and file.is_file()]
    top = source.parent if source.name in (_NEIGHBOURS, _TREE) else source
    digest = hashlib.sha256()
    for file in readable:
        facts = file.stat()
        is_small = facts.st_size <= _LARGEST_READ
        content = file.read_bytes() if is_small else f"{facts.st_size} {facts.st_mtime}".encode()
        digest.update(os.fsencode(os.path.relpath(file, top)) + b"\0" + content)
    return keyed_hash(digest.hexdigest())[:32] if readable else ""  # a file may be just a secret


def _stamp(path: Path) -> Stamp:
    try:
        facts = path.stat()
    except OSError:
        return None
    return facts.st_ino, facts.st_mtime_ns, facts.st_ctime_ns


def _is_state(name: str) -> bool:
    return name.startswith(("terraform.tfstate", ".terraform.tfstate"))
