"""`install` fetches a pinned program from conda-forge into the user's cache, without root."""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from trueup.config.folders import cache_folder
from trueup.model.errors import TrueupError

AWS_PROVIDER_VERSION = "6.46.0"
OPENTOFU = "opentofu==1.11.5"
TERRAFORM = "terraform==1.15.5"
TERRAGRUNT = "terragrunt==1.0.6"
OLD_TERRAGRUNT = "terragrunt==0.85.1"  # it creates a missing state bucket unasked
OLD_TERRAFORM = "terraform==1.5.7"  # the last under an open licence
OLD_AWS_PROVIDER = "terraform-provider-aws==5.100.0"
ARCHIVE_PROVIDER = "terraform-provider-archive==2.8.0"
EXTERNAL_PROVIDER = "terraform-provider-external==2.4.0"
AWS_PROVIDER = f"terraform-provider-aws=={AWS_PROVIDER_VERSION}"
LOCAL_PROVIDER = "terraform-provider-local==2.9.0"
NULL_PROVIDER = "terraform-provider-null==3.3.0"
RANDOM_PROVIDER = "terraform-provider-random==3.9.0"


def install(package: str, home: Path | None = None) -> Path:
    """The folder that holds `name==version`, after fetching it if need be."""
    prefix = (home or cache_folder("lab")) / package.replace("==", "-")
    ready = prefix / ".ready"
    with FileLock(f"{prefix}.lock"):
        if not ready.exists():
            print(f"Fetching {package} from conda-forge into {prefix.parent}", file=sys.stderr)
            command = [sys.executable, "-m", __name__, package, str(prefix)]
            if subprocess.run(command, stdout=2, check=False).returncode:
                raise TrueupError(
                    f"could not install {package} from conda-forge; "
                    "check your network or proxy, and try again"
                )
            ready.touch()
    return prefix


async def _fetch(package: str, prefix: str) -> None:
    import rattler

    system = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], [package], virtual_packages=system)
    await rattler.install(records, prefix, cache_dir=cache_folder("packages"), show_progress=True)


if __name__ == "__main__":
    # rattler's threads can abort an interpreter that is shutting down, hence the process of
    # its own and the hard exit.
    try:
        asyncio.run(_fetch(*sys.argv[1:]))
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)
