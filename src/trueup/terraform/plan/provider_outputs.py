"""Have the engine work out each AWS provider's region, profile and role.

A plan shows a provider's settings only where they are constants. So a scan adds one output for each
provider to its private copy of the code, and reads the values from the plan that it makes anyway.
"""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from trueup.terraform import hcl
from trueup.terraform.engine.offline_plan import state_instances
from trueup.terraform.engine.session import EngineError, EngineSession, SavedPlan
from trueup.terraform.hcl.outline import code_files, json_blocks, plain
from trueup.terraform.plan.document import PROVIDER_INSTANCES
from trueup.terraform.plan.provider_access import EACH, OUTPUT_PREFIX

ANCHOR = "terraform_data.trueup_providers"
_FILE = "trueup_providers.tf"
_SETTINGS = ("region", "profile", "for_each")
_ROLE_SETTINGS = ("role_arn", "external_id")
_INSTANCE = re.compile(r'\]\.([\w-]+\[".*"\])$')  # in a state: `provider["…/aws"].alias["key"]`

Expressions = dict[str, str]  # HCL, by setting


def plan_with_provider_outputs(session: EngineSession, targets: Sequence[str] = ()) -> SavedPlan:
    file = session.workspace.directory / _FILE
    # A targeted plan keeps only the outputs that depend on a target.
    code = "".join(_outputs(session, depends_on=ANCHOR if targets else ""))
    if not code:
        return session.plan(targets)
    if targets:
        code += 'resource "{}" "{}" {{}}\n'.format(*ANCHOR.split("."))
    session.shadow.write(file, code.encode())
    try:
        saved = session.plan([*targets, ANCHOR] if targets else ())
        if EACH in code:
            note_provider_instances(session, saved.document)
        return saved
    except EngineError as error:
        if _FILE not in str(error):
            raise
    # A provider may use what an output may not, such as an ephemeral value.
    session.shadow.remove(file)
    return session.plan(targets)


def _outputs(session: EngineSession, depends_on: str) -> Iterator[str]:
    providers: dict[str, Expressions] = {}
    for file in code_files(session.workspace.directory, session.workspace.engine):
        for alias, expressions in _providers_in(file):
            providers.setdefault(alias, {}).update(expressions)  # override files come last
    for alias, expressions in providers.items():
        value = (
            _for_each_instance(expressions) if "for_each" in expressions else _object(expressions)
        )
        if expressions:
            body = f"sensitive = true\nvalue = {value}\ndepends_on = [{depends_on}]"
            yield f'output "{OUTPUT_PREFIX}{alias}" {{\n{body}\n}}\n'


def _for_each_instance(expressions: Expressions) -> str:
    """With OpenTofu's `for_each` on a provider: the settings of each instance, by its key."""
    settings = {name: text for name, text in expressions.items() if name != "for_each"}
    instances = f"[for k, v in (\n{expressions['for_each']}\n) : {{ key = k, value = v }}]"
    return _object({EACH: f"{{ for each in {instances} : each.key => {_object(settings)} }}"})


def note_provider_instances(session: EngineSession, document: dict[str, Any]) -> None:
    """Add which instance of a provider each resource has, which only the state says."""
    if EACH not in "".join(_outputs(session, depends_on="")):
        return
    found = document[PROVIDER_INSTANCES] = {}
    state = json.loads(session.run("state", "pull") or "{}")
    for address, block, instance in state_instances(state):
        named = _INSTANCE.search(instance.get("provider") or block.get("provider", ""))
        if named and block["type"].startswith("aws_"):
            found[address] = f"aws.{named[1]}"


def _providers_in(file: Path) -> list[tuple[str, Expressions]]:
    """The engine reports a file that cannot be read, in its own words."""
    source = file.read_bytes()
    if b"provider" not in source:
        return []
    try:
        if file.suffix == ".json":
            return list(_json_providers(json.loads(source)))
        blocks = hcl.parse(source, file).named("provider")
    except (hcl.HclError, ValueError, RecursionError):
        return []
    return [
        (str(plain(block.body, "alias") or ""), _hcl_provider(block.body))
        for block in blocks
        if block.labels == ("aws",)
    ]


def _hcl_provider(body: hcl.Body) -> Expressions:
    roles = []
    for block in body.blocks:
        if block.type == "assume_role":
            roles.append(f"[{_object(_written(block.body, _ROLE_SETTINGS))}]")
        elif (block.type, *block.labels) == ("dynamic", "assume_role"):
            roles += _dynamic_roles(block.body)
    return _written(body, _SETTINGS) | _with_roles(roles)


def _dynamic_roles(body: hcl.Body) -> list[str]:
    """The `for` expression that makes what a `dynamic` block makes."""
    given = _written(body, ("for_each", "iterator"))
    iterator = given.get("iterator", "assume_role")
    instances = f"[for k, v in (\n{given.get('for_each')}\n) : {{ key = k, value = v }}]"
    return [
        f"[for {iterator} in {instances} : {_object(_written(content.body, _ROLE_SETTINGS))}]"
        for content in body.named("content")
    ]


def _written(body: hcl.Body, names: tuple[str, ...]) -> Expressions:
    return {name: body.attributes[name].text for name in names if name in body.attributes}


def _json_providers(document: Any) -> Iterator[tuple[str, Expressions]]:
    def templates(body: dict[str, Any], names: tuple[str, ...]) -> Expressions:
        return {name: _as_hcl(body[name]) for name in names if isinstance(body.get(name), str)}

    for _, top in json_blocks(document):
        for (name,), body in json_blocks(top.get("provider"), 1):
            if name == "aws":
                blocks = json_blocks(body.get("assume_role"))
                roles = [f"[{_object(templates(role, _ROLE_SETTINGS))}]" for _, role in blocks]
                yield str(body.get("alias") or ""), templates(body, _SETTINGS) | _with_roles(roles)


def _as_hcl(template: str) -> str:
    """In JSON syntax a string is a template. A heredoc takes one with no escaping."""
    return f"chomp(<<TRUEUP\n{template}\nTRUEUP\n)"


def _with_roles(roles: list[str]) -> Expressions:
    return {"assume_role": f"flatten([{', '.join(roles)}])"} if roles else {}


def _object(expressions: Expressions) -> str:
    return "{\n" + "".join(f"{name} = (\n{text}\n)\n" for name, text in expressions.items()) + "}"
