"""Link and verify the providers that a lock file pins. Run `init` inside `cache_for_init`."""

import base64
import hashlib
import os
import platform
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from trueup.config.folders import cache_folder, repository_of
from trueup.terraform import hcl
from trueup.terraform.hcl.outline import plain

LOCK_FILE = ".terraform.lock.hcl"
DATA_FOLDER = ".terraform"
_ARCHITECTURE = {"x86_64": "amd64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
_PLATFORM = f"{platform.system().lower()}_{_ARCHITECTURE}"


@dataclass(frozen=True, slots=True)
class Provider:
    address: str
    program: Path
    digest: str  # of its package, which matches the lock file


@dataclass(frozen=True, slots=True)
class _Pin:
    address: str
    package: Path  # relative to a folder of providers
    hashes: list[str]

    def allows(self, digest: str) -> bool:
        return f"h1:{base64.b64encode(bytes.fromhex(digest)).decode()}" in self.hashes


def provider_cache(root: Path) -> Path:
    """The user's own cache, unless it lies in the scanned tree."""
    named = os.environ.get("TF_PLUGIN_CACHE_DIR")
    if not named or Path(named).resolve().is_relative_to(repository_of(root)):
        return cache_folder("providers")
    folder = Path(named).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _pins(module: Path) -> list[_Pin]:
    if not (module / LOCK_FILE).exists():
        return []
    return [
        _Pin(
            block.labels[0],
            Path(block.labels[0], str(plain(block.body, "version")), _PLATFORM),
            plain(block.body, "hashes") or [],
        )
        for block in hcl.parse((module / LOCK_FILE).read_bytes(), Path(LOCK_FILE)).named("provider")
        if block.labels and not block.labels[0].startswith("/") and ".." not in block.labels[0]
    ]


def _home(module: Path, pin: _Pin) -> Path:
    return module / DATA_FOLDER / "providers" / pin.package


def link_providers(module: Path, sources: Sequence[Path]) -> None:
    """Link each pinned provider from the first source that has it. None is ever copied."""
    for pin in _pins(module):
        found = next((s / pin.package for s in sources if (s / pin.package).is_dir()), None)
        if found and not _home(module, pin).exists():
            _home(module, pin).parent.mkdir(parents=True, exist_ok=True)
            _home(module, pin).symlink_to(found.resolve())


def _unlink_providers(module: Path, packages: Collection[Path]) -> None:
    for home in (_home(module, pin) for pin in _pins(module) if pin.package in packages):
        if home.is_symlink():
            home.unlink()


def _unverified_providers(module: Path, cache: Path) -> set[Path]:
    """The packages in a cache that the lock file pins, and has no matching checksum for."""
    return {
        pin.package
        for pin in _pins(module)
        if (cache / pin.package).is_dir()
        and not pin.allows(_package_digest((cache / pin.package).resolve()))
    }


def provider_names(module: Path) -> set[str]:
    return {pin.address.rpartition("/")[2] for pin in _pins(module)}


def aws_provider(module: Path) -> Provider | None:
    """Only if its checksum is in the lock file, which is what the engine would demand."""
    pins = [pin for pin in _pins(module) if pin.address.endswith("/hashicorp/aws")]
    programs = [
        p for pin in pins for p in _home(module, pin).resolve().glob("terraform-provider-*")
    ]
    if len(pins) != 1 or len(programs) != 1:
        return None
    digest = _package_digest(programs[0].parent)
    return Provider(pins[0].address, programs[0], digest) if pins[0].allows(digest) else None


def _package_digest(package: Path) -> str:
    """The engines' `h1` checksum. Hashing 800 MB is slow, so it is kept until a file changes."""
    files = sorted((file for file in package.rglob("*") if file.is_file()), key=str)
    seen = [(str(f), (s := f.stat()).st_size, s.st_mtime_ns, s.st_ino) for f in files]
    memo = cache_folder("schemas") / f"{hashlib.sha256(repr(seen).encode()).hexdigest()}.h1"
    with FileLock(f"{memo}.lock"):
        if not memo.exists() or not memo.read_text():
            listing = hashlib.sha256()
            for file in files:
                with file.open("rb") as stream:
                    digest = hashlib.file_digest(stream, "sha256").hexdigest()
                listing.update(f"{digest}  {file.relative_to(package)}\n".encode())
            memo.write_text(listing.hexdigest())
        return memo.read_text()


@contextmanager
def cache_for_init(module: Path, shared: Path, private: Path) -> Iterator[Path]:
    """The cache that an `init` of this module may write to, for the length of the block."""
    pins = _pins(module)
    has_all = pins and all(_home(module, pin).is_dir() for pin in pins)
    if has_all and not _unverified_providers(module, shared):
        yield shared
        return
    # The engines do not guard their shared cache against each other.
    with FileLock(shared / ".trueup.lock"):
        doubted = _unverified_providers(module, shared)
        if not doubted:
            yield shared
            return
    # A lock file from another platform has no checksum for the cached package. Terraform would
    # fetch it again and unpack it over the cached one.
    own = private / "providers"
    own.mkdir(exist_ok=True)
    _unlink_providers(module, doubted)
    yield own
    _unlink_providers(module, doubted - _unverified_providers(module, shared))
    link_providers(module, [shared])
