"""List what this checkout's docs offer its users, one line for each thing that they may rely on.

To pin a release, run in its checkout: python -m tests.released.offered
"""

import inspect
import json
import os
import re
import subprocess
import sys
import tempfile
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from fastapi.routing import iter_route_contexts

import trueup
from trueup.cli.app import build
from trueup.config.schema import json_schema
from trueup.model.drift.finding import Actor, ActorKind, Change, Finding, Kind, Location
from trueup.model.drift.scan import (
    CodeWarning,
    Coverage,
    CoverageStatus,
    Dropped,
    ManagedShare,
    ScanResult,
)
from trueup.notify.notice_text import about_alarm, about_finding, compose
from trueup.project import open_project
from trueup.report.json_report import report_json
from trueup.store.service.notices import Notice, NoticeKind
from trueup.web.app import create_app

PINNED = Path(__file__).with_name("offered.json")
AT = datetime(2026, 1, 1, tzinfo=UTC)
PLACE = Location("app/main.tf", 1)
FINDING = Finding(
    id="a1b2c3d4e5f6",
    kind=Kind.CHANGED,
    workspace="app",
    address="aws_instance.web",
    resource_type="aws_instance",
    summary="resized",
    changes=(Change("instance_type", "t3.micro", "t3.micro", "t3.large"),),
    location=PLACE,
    actor=Actor(ActorKind.PERSON, "role/oncall", "ModifyInstanceAttribute", AT),
)


def commands():
    root = build()
    return _commands(root, "trueup", root.default_parameter)


def _commands(app, path, defaults):
    yield path
    if app.default_command:
        yield from _arguments(app.assemble_argument_collection(default_parameter=defaults), path)
    for name in app:
        if not name.startswith("-"):
            yield from _commands(app[name], f"{path} {name}", defaults)


def _arguments(arguments, path):
    for argument in arguments:
        if argument.children:
            continue
        spellings = [name for name in argument.names if name.startswith("-")]
        if argument.index is not None:
            spellings.append(f"<argument {argument.index + 1}>")
        if argument.is_var_positional():
            spellings.append("<any number of arguments>")
        for spelling in spellings:
            yield f"{path} {spelling}"
            yield from (f"{path} {spelling} {choice}" for choice in argument.get_choices() or ())


def config_keys():
    schema = json_schema()
    return _schema_keys(schema, schema["$defs"], "")


def _schema_keys(node, classes, path):
    if "$ref" in node:
        node = classes[node["$ref"].rpartition("/")[2]]
    yield from (f"{path} = {value}" for value in node.get("enum", ()))
    for name, inner in node.get("properties", {}).items():
        key = f"{path}.{name}" if path else name
        yield key
        yield from _schema_keys(inner, classes, key)
    for inner in node.get("anyOf", ()):
        yield from _schema_keys(inner, classes, path)
    if "items" in node:
        yield from _schema_keys(node["items"], classes, path)
    if isinstance(node.get("additionalProperties"), dict):
        yield from _schema_keys(node["additionalProperties"], classes, f"{path}.*")


@cache
def _web_app():
    with tempfile.TemporaryDirectory() as folder, open_project(Path(folder)) as project:
        return create_app(project)


def _route(method, path):
    """A caller never sees the name of a path's parameter."""
    return f"{method.upper()} {re.sub(r'{[^}]*}', '{}', path)}"


def routes():
    """The API, and the pages that people link to. A page's own forms and files are its own."""
    for route in iter_route_contexts(_web_app().routes):
        for method in route.methods or ():
            if route.path.startswith("/api/") or method in ("GET", "HEAD"):
                yield _route(method, route.path)


def api_fields():
    document = _web_app().openapi()
    classes = document["components"]["schemas"]

    def keys(part):
        schema = part.get("content", {}).get("application/json", {}).get("schema", {})
        return (key for key in _schema_keys(schema, classes, "") if " = " not in key)

    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            route = _route(method, path)
            for parameter in operation.get("parameters", ()):
                if parameter["in"] == "query":
                    yield f"{route} ?{parameter['name']}"
            yield from (f"{route} takes {key}" for key in keys(operation.get("requestBody", {})))
            for status, answer in operation["responses"].items():
                if status.startswith("2"):
                    yield f"{route} answers {status}"
                    yield from (f"{route} gives {key}" for key in keys(answer))


def _json_keys(value, path=""):
    if isinstance(value, list):
        for item in value:
            yield from _json_keys(item, path)
    elif isinstance(value, dict):
        for name, inner in value.items():
            key = f"{path}.{name}" if path else name
            yield key
            yield from _json_keys(inner, key)


def report_keys():
    result = ScanResult(
        at=AT,
        findings=(FINDING,),
        coverage=(Coverage("app", CoverageStatus.CHECKED),),
        warnings=(CodeWarning("app", "aws_instance.web", "it ignores all changes", PLACE),),
        dropped=(Dropped("app", "aws_instance.web", "tags_all", "echo", "it repeats tags"),),
        resolved=(FINDING,),
        shares=(ManagedShare("123456789012", "aws_instance", 1, 0),),
    )
    return _json_keys(report_json(result, explain=True))


def webhook_keys():
    drift = about_finding(FINDING, NoticeKind.OPENED, False, {})
    alarm = about_alarm("stale", "app has had no complete scan")
    notices = [
        Notice("ops", FINDING.id, NoticeKind.OPENED, "in app", 1, drift, AT, AT),
        Notice("ops", "stale", NoticeKind.ALARM, "in app", 1, alarm, AT, AT),
    ]
    return _json_keys(compose("msg_1", notices).document)


def audit_columns():
    """With their positions, since a sheet is often read by column number."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "trueup.yaml").write_text("version: 1\n")
        header = subprocess.check_output(
            [sys.executable, "-m", "trueup", "audit", "export", "--format", "csv"],
            cwd=folder,
            env=os.environ | {"TRUEUP_STORE": f"sqlite:///{folder}/store.db"},
            text=True,
        )
    return (f"{number} {name}" for number, name in enumerate(header.strip().split(","), 1))


def python_api():
    for name in trueup.__all__:
        yield name
        offered = getattr(trueup, name)
        if inspect.isfunction(offered):
            yield from _parameters(name, offered)
        elif issubclass(offered, Exception):
            yield f"{name} is an exception"


def _parameters(name, function):
    for position, parameter in enumerate(inspect.signature(function).parameters.values(), 1):
        default = "" if parameter.default is parameter.empty else f" = {parameter.default!r}"
        if parameter.kind is not parameter.POSITIONAL_ONLY:
            yield f"{name} takes {parameter.name}{default}"
        if parameter.kind is not parameter.KEYWORD_ONLY:
            yield f"{name} takes argument {position}{default}"


SUBJECTS = {
    "commands": commands,
    "config keys": config_keys,
    "routes": routes,
    "api fields": api_fields,
    "report keys": report_keys,
    "webhook keys": webhook_keys,
    "audit columns": audit_columns,
    "python api": python_api,
}

if __name__ == "__main__":
    listed = {subject: sorted(set(lister())) for subject, lister in SUBJECTS.items()}
    PINNED.write_text(json.dumps(listed, indent=1) + "\n")
