"""Find the line of a CDK app that made a resource, from the app's synthesised cloud assembly.

A deployed template names each resource's construct path. An assembly, such as `cdk.out`, also has
the call stack that made each construct. `Assemblies` reads those in the project and its
repositories when it is first asked. It never runs the app, and skips what it cannot read.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from trueup.model.drift.finding import Location
from trueup.model.estate.target import Target
from trueup.project import Project
from trueup.repositories.folders import folders_with
from trueup.repositories.roots import fetched
from trueup.sources.cloudformation.template import Template

_FRAME = re.compile(r"(?:^at |^|\()(?:file://)?(?P<file>[^()]+?):(?P<line>\d{1,7})(?::\d+)?\)?$")
_LIBRARY = re.compile(r"node_modules|site-packages|jsii-kernel|^node:")
_UNREADABLE = (OSError, ValueError, AttributeError, LookupError, TypeError, RecursionError)


@dataclass(frozen=True, slots=True)
class _App:
    folder: Path
    root: Path  # of its project or repository
    prefix: str  # what a path in that root starts with, in a finding


@dataclass(frozen=True, slots=True)
class _Stack:
    """One root stack of an assembly. Its nested stacks' constructs are listed with its own."""

    app: _App
    environment: str
    paths: dict[str, list[str]]  # the construct paths that have each logical id
    traces: dict[str, list[str]]  # by construct path


def is_from_cdk(template: Template) -> bool:
    kinds = (resource.get("Type") for resource in template["Resources"].values())
    has_paths = any(construct_of(template, name) for name in template["Resources"])
    is_bootstrapped = "BootstrapVersion" in (template.get("Parameters") or ())
    return has_paths or is_bootstrapped or "AWS::CDK::Metadata" in kinds


def construct_of(template: Template, logical_id: str) -> str | None:
    metadata = template["Resources"].get(logical_id, {}).get("Metadata")
    path = metadata.get("aws:cdk:path") if isinstance(metadata, dict) else None
    return path if isinstance(path, str) else None


class Assemblies:
    def __init__(self, project: Project) -> None:
        self._project = project

    def place(
        self, root_stack: Target, logical_id: str, construct: str | None
    ) -> tuple[str | None, Location | None]:
        """A resource's construct path and its line, as far as they are known."""
        environments = [
            f"aws://{account}/{region}"
            for account in (root_stack.account, "unknown-account")
            for region in (root_stack.region, "unknown-region")
        ]
        named = [s for s in self._stacks.get(root_stack.label, ()) if s.environment in environments]
        for stack in sorted(named, key=lambda one: environments.index(one.environment)):
            paths = [p for p in stack.paths.get(logical_id, ()) if construct in (None, p)]
            if len(paths) == 1:
                return paths[0], _location(stack, paths[0])
        return construct, None

    @cached_property
    def _stacks(self) -> dict[str, list[_Stack]]:
        roots = {"": self._project.root} | fetched(self._project, fetch=False)[0]
        found = defaultdict(list)
        for prefix, root in roots.items():
            for folder in dict.fromkeys([root, *folders_with(root, ["cdk.json"])]):
                output = "cdk.out"
                with suppress(*_UNREADABLE):
                    output = str(_json(folder / "cdk.json")["output"])
                with suppress(*_UNREADABLE):
                    for name, stack in _stacks_in(folder / output, _App(folder, root, prefix)):
                        found[name].append(stack)
        return found


def _stacks_in(assembly: Path, app: _App) -> Iterator[tuple[str, _Stack]]:
    """A stage has an assembly of its own, inside the app's."""
    for name, artifact in _json(assembly / "manifest.json")["artifacts"].items():
        properties = artifact.get("properties", {})
        if artifact["type"] == "cdk:cloud-assembly":
            yield from _stacks_in(assembly / Path(properties["directoryName"]).name, app)
        elif artifact["type"] == "aws:cloudformation:stack":
            metadata = artifact.get("metadata", {})
            if file := artifact.get("additionalMetadataFile"):
                metadata = metadata | _json(assembly / Path(file).name)
            stack = _Stack(app, artifact["environment"], defaultdict(list), {})
            for path, entries in metadata.items():
                for entry in entries:
                    if entry["type"] == "aws:cdk:logicalId":
                        stack.paths[entry["data"]].append(path.lstrip("/"))
                    # Older releases keep the call stack with the logical id.
                    is_a_trace = entry["type"] == "aws:cdk:creationStack"
                    if trace := entry["data"] if is_a_trace else entry.get("trace"):
                        stack.traces[path.lstrip("/")] = [str(frame) for frame in trace]
            yield properties.get("stackName", name), stack


def _location(stack: _Stack, path: str) -> Location | None:
    """The innermost frame in the user's own code, of the construct or else of one above it."""
    app = stack.app
    while path:
        for frame in stack.traces.get(path, ()):
            found = _FRAME.search(frame.strip())
            file = found and not _LIBRARY.search(found["file"]) and _file_in(app, found["file"])
            if found and file:
                shown = Path(app.prefix, file.relative_to(app.root)).as_posix()
                return Location(shown, int(found["line"]))
        path = path.rpartition("/")[0]
    return None


def _file_in(app: _App, written: str) -> Path | None:
    """The app may have been synthesised on another machine, so only the path's end can match."""
    parts = [part for part in re.split(r"[/\\]", written) if part not in ("", ".", "..")]
    for start in range(len(parts)):
        for base in (app.folder, app.root):
            with suppress(OSError, ValueError):
                if (file := base.joinpath(*parts[start:])).is_file():
                    return file
    return None


def _json(file: Path) -> Any:
    return json.loads(file.read_bytes())
