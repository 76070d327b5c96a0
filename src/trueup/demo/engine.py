"""Run an engine in the lab as a team's pipeline would, in the real folder, but quickly."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from filelock import FileLock

from trueup.config.folders import cache_folder
from trueup.demo.tools import AWS_PROVIDER_VERSION
from trueup.terraform import DATA_FOLDER, LOCK_FILE, ProviderProxy, aws_provider, link_providers
from trueup.terraform.hcl.outline import local_modules

_PINNED = f"""
terraform {{
  required_providers {{
    aws = {{ source = "hashicorp/aws", version = "{AWS_PROVIDER_VERSION}" }}
  }}
}}
"""


def run_engine(
    engine: str, folder: Path, env: Mapping[str, str], *arguments: str
) -> subprocess.CompletedProcess[str]:
    files = [file for module in local_modules(folder) for file in module.iterdir()]
    files += folder.glob(f"{DATA_FOLDER}/modules/**/*.tf")
    texts = [f.read_text(errors="replace") for f in files if f.is_file() and ".t" in f.name]
    types = set(re.findall(r"\baws_[a-z0-9_]+", " ".join(texts)))
    if arguments[0] == "init" and types and not (folder / LOCK_FILE).exists():
        template = _initialised_once(engine, env)
        shutil.copy(template / LOCK_FILE, folder)
        link_providers(folder, [template / DATA_FOLDER / "providers"])
    with ExitStack() as stack:
        if provider := aws_provider(folder):
            front = ProviderProxy(provider, folder, env)
            stack.callback(front.close)
            front.types, env = types, {**env, **front.settings}
        command = [engine, *arguments]
        return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


def _initialised_once(engine: str, env: Mapping[str, str]) -> Path:
    template = cache_folder("lab") / f"{engine}-with-aws-{AWS_PROVIDER_VERSION}"
    with FileLock(f"{template}.lock"):
        if not template.exists():
            making = Path(tempfile.mkdtemp(dir=template.parent))
            (making / "main.tf").write_text(_PINNED)
            subprocess.run([engine, "init"], cwd=making, env=env, capture_output=True, check=True)
            making.rename(template)
    return template
