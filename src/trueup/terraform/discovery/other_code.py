"""Find infrastructure code that a scan does not read, so that the coverage can name it."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import filter as matching
from fnmatch import translate
from pathlib import Path

from trueup.config.schema import Config
from trueup.model.drift.scan import NOT_MENDABLE, Gap
from trueup.repositories.folders import is_hidden
from trueup.terraform.hcl.outline import SUFFIXES, code_files

FROM_STATES = "scan its states with `trueup scan --states`"


@dataclass(frozen=True, slots=True)
class _Marker:
    files: str  # patterns for the names of the files that mark it
    reason: str
    gaps: tuple[Gap, ...] = NOT_MENDABLE


def _to_generate(files: str, what: str, how: str) -> _Marker:
    fix = f"{how} before the scan, or {FROM_STATES} and `exclude` this file."
    return _Marker(files, f"{what}, and no generated code was found", (Gap("generated", fix),))


# These make Terraform code. They are named unless that code is at or below their folder.
_GENERATORS = (
    _to_generate("cdktf.json", "it is a CDK for Terraform app", "Run `cdktf synth`"),
    _to_generate(
        "*.tf.j2 *.tf.jinja *.tf.jinja2 *.tf.erb *.tf.jsonnet *.tf.cue *.tf.nix",
        "it holds templates of Terraform code",
        "Render them",
    ),
    _to_generate("stack.tm stack.tm.hcl", "it is a Terramate stack", "Run `terramate generate`"),
)
_CLOUDFORMATION = _Marker(
    "cdk.json samconfig.toml samconfig.y*ml serverless.y*ml serverless.ts serverless.js "
    "*.cfn.y*ml *.cfn.json *.template.json *.template.y*ml",
    "it deploys CloudFormation stacks, which are checked only in the accounts and regions that "
    "the scan covers; name theirs under `regions` or `accounts` in trueup.yaml",
)
_NOT_SUPPORTED = (
    _Marker(
        "*.tfcomponent.hcl *.tfdeploy.hcl *.tfstack.hcl",
        "it is an HCP Terraform Stack, which trueup does not plan",
    ),
    _Marker("*.bicep azuredeploy.json", "it holds Bicep or ARM code, which trueup does not read"),
    _Marker("crossplane.yaml", "it is a Crossplane package, which trueup does not read"),
    _Marker("sst.config.ts", "it is an SST app, which trueup does not read"),
    _Marker("helmfile.y*ml*", "it holds Helmfile releases, which trueup does not read"),
)
_OUT_OF_THE_WAY = _Marker(
    "terragrunt.hcl terragrunt.hcl.json terragrunt.stack.hcl Pulumi.y*ml",
    "Terragrunt and Pulumi are not run in a dot folder or a linked one; give it as PATH to scan it",
)
_BROKEN_LINKS = _Marker(
    "*.tf *.tofu *.tf.json *.tofu.json",
    "its code files are links that lead nowhere",
    (Gap("links", "Check out what they point to, or `exclude` the folder."),),
)
_MARKERS = (*_GENERATORS, _CLOUDFORMATION, *_NOT_SUPPORTED, _OUT_OF_THE_WAY)
_ANY_MARKER = re.compile("|".join(translate(p) for m in _MARKERS for p in m.files.split()))


def unscanned_code(
    top: Path, listing: Mapping[Path, Sequence[str]], scanned: Collection[Path], config: Config
) -> Iterator[tuple[Path, str, tuple[Gap, ...]]]:
    """Each marking file, with the reason and the gaps. `listing` has the files by folder."""
    with_code = {folder for folder, names in listing.items() if _names_code(names)}
    parents = {folder.parent for folder in with_code}
    above_code = with_code | {above for folder in parents for above in (folder, *folder.parents)}
    named: set[tuple[Path, _Marker]] = set()
    for folder, names in listing.items():
        has_only_links = folder in with_code and not code_files(folder)
        if not (has_only_links or any(map(_ANY_MARKER.match, names))):
            continue
        markers = list(_NOT_SUPPORTED)
        if folder not in above_code:
            markers += _GENERATORS
        if not (config.accounts or config.organization or config.regions):
            markers.append(_CLOUDFORMATION)
        if folder not in scanned and _is_out_of_the_way(folder, top):
            markers.append(_OUT_OF_THE_WAY)
        if has_only_links:
            markers.append(_BROKEN_LINKS)
        for marker in markers:
            files = sorted(name for p in marker.files.split() for name in matching(names, p))
            # One row speaks for the folders below it too.
            if files and not any((above, marker) in named for above in folder.parents):
                named.add((folder, marker))
                yield folder / files[0], marker.reason, marker.gaps


def _names_code(names: Sequence[str]) -> bool:
    return any(name.endswith(SUFFIXES) and not name.startswith(".") for name in names)


def _is_out_of_the_way(folder: Path, top: Path) -> bool:
    inner = folder.relative_to(top)
    return any(map(is_hidden, inner.parts)) or folder.resolve() != top.resolve() / inner
