"""`probe` plans the code without its ignores, offline, against a copy of the refreshed state."""

import json
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from trueup.model.secrets.text import mask_address
from trueup.terraform import hcl
from trueup.terraform.engine.session import EngineSession, SavedPlan
from trueup.terraform.hcl.outline import code_files, json_blocks

_LIFTED = ("ignore_changes", "prevent_destroy", "replace_triggered_by")
# With a value lifted, a condition that held in the real plan may fail for no real reason.
_CONDITIONS = ("precondition", "postcondition")
_REMOTE = ("backend", "cloud", "encryption")


def probe(
    session: EngineSession,
    saved: SavedPlan,
    values: Mapping[str, Mapping[str, Any]],
    targets: Sequence[str] = (),
) -> dict[str, Any]:
    """Plan with `values` put into the state. The session cannot plan normally afterwards."""
    state = _refreshed_state(session, saved)
    for address, _, instance in state_instances(state):
        instance["attributes"] |= values.get(address, {})
    _remove_backend_and_ignores(session)
    flags = ["-refresh=false", *(f"-target={target}" for target in targets)]
    return session.plan_offline(json.dumps(state).encode(), flags).document


def read_again(
    session: EngineSession, saved: SavedPlan, blocks: Sequence[dict[str, Any]]
) -> dict[str, Any]:
    """Plan just these extra state entries. The session cannot plan normally afterwards."""
    state = _refreshed_state(session, saved)
    state["resources"] = [*(state.get("resources") or ()), *blocks]
    _remove_backend_and_ignores(session)
    targets = [f"-target={block['type']}.{block['name']}" for block in blocks]
    return session.plan_offline(json.dumps(state).encode(), targets).document


def state_in(saved: SavedPlan) -> dict[str, Any] | None:
    """The refreshed state that a plan file holds. None if OpenTofu has encrypted the plan."""
    if not zipfile.is_zipfile(saved.file):
        return None
    with zipfile.ZipFile(saved.file) as archive:
        return dict(json.loads(archive.read("tfstate")))


def _remove_backend_and_ignores(session: EngineSession) -> None:
    for folder in session.files.code_folders():
        for file in code_files(folder, session.workspace.engine):
            edited = session.shadow.of(session.shadow.real(file))
            source = (edited if edited.exists() else file).read_bytes()
            cut = _cut_json(source) if file.suffix == ".json" else _cut_hcl(source, file)
            if cut != source:
                session.shadow.write(session.shadow.real(file), cut)
    session.files.installed.forget_backend()


def _refreshed_state(session: EngineSession, saved: SavedPlan) -> dict[str, Any]:
    if (refreshed := state_in(saved)) is not None:
        return refreshed
    # OpenTofu has encrypted the plan, so the live values go into the recorded state by hand.
    state = dict(json.loads(session.run("state", "pull")))
    drift = {e["address"]: e["change"]["after"] for e in saved.document.get("resource_drift", ())}
    for address, _, instance in state_instances(state):
        instance["attributes"] = drift.get(address) or instance["attributes"]
    return state


def state_instances(
    state: Mapping[str, Any],
) -> Iterator[tuple[str, dict[str, Any], dict[str, Any]]]:
    """Each current instance of a managed resource: its address, its block's entry and its own."""
    for resource in state.get("resources") or ():
        if resource["mode"] != "managed":
            continue
        block = ".".join(filter(None, (resource.get("module"), resource["type"], resource["name"])))
        for instance in resource["instances"]:
            key = instance.get("index_key")
            if instance.get("attributes") and not instance.get("deposed"):
                suffix = "" if key is None else f"[{json.dumps(key, ensure_ascii=False)}]"
                yield mask_address(block + suffix), resource, instance


def _cut_hcl(source: bytes, file: Path) -> bytes:
    if not any(word.encode() in source for word in (*_LIFTED, *_CONDITIONS, *_REMOTE)):
        return source
    body = hcl.parse(source, file)
    parts: list[hcl.Block | hcl.Attribute] = [
        inner for block in body.named("terraform") for inner in block.body.blocks
        if inner.type in _REMOTE
    ]  # fmt: skip
    for resource in body.named("resource"):
        for lifecycle in resource.body.named("lifecycle"):
            parts += [a for name, a in lifecycle.body.attributes.items() if name in _LIFTED]
            parts += [block for block in lifecycle.body.blocks if block.type in _CONDITIONS]
    cut = bytearray(source)
    for part in parts:
        cut[part.start : part.end] = b" " * (part.end - part.start)
    return bytes(cut)


def _cut_json(source: bytes) -> bytes:
    document = json.loads(source)
    for _, top in json_blocks(document):
        for _, settings in json_blocks(top.get("terraform")):
            for name in _REMOTE:
                settings.pop(name, None)
        for _, resource in json_blocks(top.get("resource"), 2):
            for _, lifecycle in json_blocks(resource.get("lifecycle")):
                for name in (*_LIFTED, *_CONDITIONS):
                    lifecycle.pop(name, None)
    return source if document == json.loads(source) else json.dumps(document).encode()
