"""Let `init` use the shared provider cache, without harm to plans that are running from it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from trueup.terraform.engine.lock_file import (
    has_all_providers,
    link_providers,
    unlink_providers,
    unverified_providers,
)


@contextmanager
def cache_for_init(module: Path, shared: Path, private: Path) -> Iterator[Path]:
    """The cache that an `init` of this module may write to, for the length of the block."""
    if has_all_providers(module) and not unverified_providers(module, shared):
        yield shared
        return
    # The engines do not guard their shared cache against each other.
    with FileLock(shared / ".trueup.lock"):
        doubted = unverified_providers(module, shared)
        if not doubted:
            yield shared
            return
    # A lock file from another platform has no checksum for the cached package. Terraform would
    # fetch it again and unpack it over the cached one.
    own = private / "providers"
    own.mkdir(exist_ok=True)
    unlink_providers(module, doubted)
    yield own
    unlink_providers(module, doubted - unverified_providers(module, shared))
    link_providers(module, [shared])
