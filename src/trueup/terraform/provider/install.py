"""Find a provider's program where there is no lock file to name one, or have an engine fetch it.

`installed` looks where the engines do: in the CLI configuration's filesystem mirrors, the plugin
caches and the implied local folders. `fetch` runs `init` on a module that only requires the
provider, so network mirrors, registry credentials and signatures work as the user has set them up.
"""

import json
import os
import platform
import re
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from trueup.config.folders import cache_folder
from trueup.integrations import process
from trueup.integrations.engine_secrets import inherited_environment
from trueup.integrations.private_folder import private_folder
from trueup.model.drift.finding import Tool
from trueup.model.errors import TrueupError
from trueup.model.secrets.text import mask_text
from trueup.model.text import truncate
from trueup.terraform import hcl
from trueup.terraform.engine.diagnostics import complaints
from trueup.terraform.engine.lock_file import LOCK_FILE, aws_provider, provider_cache
from trueup.terraform.hcl.outline import plain

# Each engine's own registry. Both have the same providers, so a state's host does not choose.
DEFAULT_HOSTS = ("registry.opentofu.org", "registry.terraform.io")
_ARCHITECTURE = {"x86_64": "amd64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
_PLATFORM = f"{platform.system().lower()}_{_ARCHITECTURE}"
_RELEASE = re.compile(r"\d+\.\d+\.\d+")
_SECONDS_TO_FETCH = 900


@dataclass(frozen=True, slots=True, order=True)
class InstalledProvider:
    version: tuple[int, ...]
    program: Path

    @property
    def version_text(self) -> str:
        return ".".join(map(str, self.version))


def installed(source: str, root: Path) -> list[InstalledProvider]:
    """Each release on this machine, the newest first. `source` is as in `required_providers`."""
    hosts = DEFAULT_HOSTS if source.count("/") == 1 else ("",)
    found: dict[tuple[int, ...], Path] = {}
    for folder in _provider_folders(root):
        for host in hosts:
            for program in (folder / host / source).glob(f"*/{_PLATFORM}/terraform-provider-*"):
                version = program.parents[1].name
                if _RELEASE.fullmatch(version) and os.access(program, os.X_OK):
                    found.setdefault(tuple(map(int, version.split("."))), program.resolve())
    return sorted((InstalledProvider(*entry) for entry in found.items()), reverse=True)


def pinned(
    source: str, module: Path, releases: Sequence[InstalledProvider]
) -> InstalledProvider | None:
    """The release that a root module's lock file names: one of these, or the module's own copy."""
    for block in _parsed(module / LOCK_FILE).named("provider"):
        version = str(plain(block.body, "version"))
        if f"/{''.join(block.labels)}".endswith(f"/{source}") and _RELEASE.fullmatch(version):
            for release in releases:
                if release.version_text == version:
                    return release
            if source == "hashicorp/aws" and (own := aws_provider(module)):
                return InstalledProvider(tuple(map(int, version.split("."))), own.program)
    return None


def fetch(source: str, versions: str, root: Path, engine: Tool | None) -> None:
    """Put the newest release that meets the constraint into the plugin cache."""
    engines = [engine] if engine else [Tool.TOFU, Tool.TERRAFORM]
    program = next(filter(None, map(shutil.which, engines)), None)
    if program is None:
        raise TrueupError(f"no {' or '.join(engines)} is on PATH to fetch it with")
    cache = provider_cache(root)
    withheld = ("TF_CLI_ARGS", "TF_DATA_DIR", "TF_LOG", "TF_WORKSPACE", "TF_REATTACH", "AWS_")
    env = {n: value for n, value in inherited_environment().items() if not n.startswith(withheld)}
    env |= {
        "TF_PLUGIN_CACHE_DIR": str(cache),
        # Or Terraform would unpack the package again, over one that a plan may be running.
        "TF_PLUGIN_CACHE_MAY_BREAK_DEPENDENCY_LOCK_FILE": "true",
        "CHECKPOINT_DISABLE": "1",
    }
    wanted = {"source": source, "version": versions}
    module = {"terraform": {"required_providers": {"wanted": wanted}}}
    with private_folder() as private, FileLock(cache / ".trueup.lock"):
        (private.path / "main.tf.json").write_text(json.dumps(module))
        command = [program, "init", "-backend=false", "-input=false", "-no-color"]
        finished = process.run(command, private.path, env, time.monotonic() + _SECONDS_TO_FETCH)
    if finished.code:
        said = " ".join(" ".join(complaints(finished)).split())
        raise TrueupError(f"`{Path(program).name} init` failed: {truncate(mask_text(said), 300)}")


def _provider_folders(root: Path) -> Iterator[Path]:
    home = Path.home()
    config_home = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
    data_home = Path(os.environ.get("XDG_DATA_HOME") or home / ".local/share")
    files = [home / ".tofurc", home / ".terraformrc", config_home / "opentofu/tofurc"]
    if named := os.environ.get("TF_CLI_CONFIG_FILE"):
        files = [Path(named)]
    for settings in map(_parsed, files):
        paths = [
            plain(mirror.body, "path")
            for block in settings.named("provider_installation")
            for mirror in block.body.named("filesystem_mirror")
        ]
        for path in (*paths, plain(settings, "plugin_cache_dir")):
            if isinstance(path, str):
                yield Path(os.path.expandvars(path))
    yield provider_cache(root)
    yield cache_folder("providers")
    yield home / ".terraform.d/plugins"
    yield data_home / "opentofu/plugins"
    yield data_home / "terraform/plugins"


def _parsed(file: Path) -> hcl.Body:
    """A file that is missing or broken names nothing. The engine reports the latter."""
    with suppress(OSError, hcl.HclError):
        return hcl.parse(file.read_bytes(), file)
    return hcl.parse(b"", file)
