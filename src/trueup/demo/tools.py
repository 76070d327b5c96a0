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
AWS_PROVIDER = f"terraform-provider-aws=={AWS_PROVIDER_VERSION}"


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
