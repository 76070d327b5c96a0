"""`trueup guardrails`."""

import json
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, Parameter
from pydantic import ValidationError

from trueup.cli import output
from trueup.cli.decide.shared import duration
from trueup.config.folders import real_path
from trueup.config.governance import GuardrailSettings
from trueup.config.load import load_config
from trueup.guardrails.account_roles import account_roles
from trueup.guardrails.azure import azure_guardrails
from trueup.guardrails.documents import Guardrails
from trueup.guardrails.estate import ManagedEstate, read_estate
from trueup.guardrails.iam import iam_policies
from trueup.guardrails.replay import read_history, would_deny
from trueup.guardrails.role_templates import stack_template, terraform_module
from trueup.guardrails.roles import roles_of
from trueup.guardrails.scp import denials, service_control_policies
from trueup.model.clock import now
from trueup.model.errors import TrueupError
from trueup.model.text import counted, printable, truncate
from trueup.project import Project, open_project
from trueup.report.table import aligned
from trueup.sources.cloud import cloud_for

app = App(name="guardrails", help="Generate policies that prevent drift. None is ever attached.")

Code = Annotated[Path, Parameter(name="PATH", help="The folder that holds the code.")]
Format = Annotated[Literal["table", "json", "terraform"], Parameter(help="How to print them.")]
Out = Annotated[Path | None, Parameter(help="Write them into this folder, as JSON or Terraform.")]
Pipeline = Annotated[
    tuple[str, ...],
    Parameter(help="A role that applies the code: a name or an ARN.", show_default=False),
]
BreakGlass = Annotated[
    tuple[str, ...], Parameter(help="A role for emergencies: a name or an ARN.", show_default=False)
]
Marker = Annotated[
    str | None, Parameter(help="KEY=VALUE: the tag on managed resources. By default ManagedBy.")
]

_TITLES = {
    "unprotected": "Not protected",
    "unmarked": "Managed, but without the marker",
    "would_deny": "Would have been denied",
    "not_checked": "Not checked",
}
_MOST_ROWS = 25


@app.command
def scp(
    path: Code = Path(),
    /,
    *,
    pipeline_role: Pipeline = (),
    break_glass_role: BreakGlass = (),
    marker: Marker = None,
    replay: str = "7d",
    offline: bool = False,
    out: Out = None,
    format: Format = "table",
) -> None:
    """Service control policies that deny writes to managed resources.

    Parameters
    ----------
    replay
        How much of CloudTrail's history to judge by these policies: 90d at most.
    offline
        Use only the code and the last scan: no engine and no cloud.
    """
    if (window := duration(replay)) > timedelta(days=90):
        raise TrueupError("CloudTrail keeps 90 days of history; give --replay 90d at most")
    with open_project(path) as project:
        config = project.config
        settings = _with_marker(config.guardrails, marker)
        roles = roles_of(config, pipeline_role, break_glass_role)
        estate = _estate(project, plan=not offline)
        made = service_control_policies(estate, roles, settings)
        if not made.documents:
            raise TrueupError("the code has no AWS type that trueup can protect with an SCP")
        if offline:
            gaps = [{"target": "cloud", "reason": "--offline reads no marker and no history"}]
        else:
            most = config.attribution.max_events
            history = read_history(cloud_for(project), estate, now() - window, most)
            gaps = history.gaps
            if history.records or not gaps:
                rules = denials(estate, roles)
                made.lists["would_deny"] = would_deny(history.records, rules, estate, settings)
        made.lists["not_checked"] += gaps
    marked = f"The marker is the tag {settings.marker_key}: {', '.join(settings.marker_values)}."
    _deliver(replace(made, notes=[*made.notes, marked]), "scp", format, out)


@app.command
def iam(
    path: Code = Path(),
    /,
    *,
    pipeline_role: Pipeline = (),
    break_glass_role: BreakGlass = (),
    out: Out = None,
    format: Format = "table",
) -> None:
    """Policies for the scanner, the remediator and the tag worker, and the break-glass role."""
    with open_project(path) as project:
        roles = roles_of(project.config, pipeline_role, break_glass_role)
        made = iam_policies(read_estate(project, plan=False), roles, project.config)
    _deliver(made, "iam", format, out)


@app.command(name="roles")
def roles_in_accounts(
    path: Code = Path(),
    /,
    *,
    trust: Annotated[tuple[str, ...], Parameter(negative=())],
    write_trust: Annotated[tuple[str, ...], Parameter(negative=(), show_default=False)] = (),
    format: Literal["cloudformation", "terraform"] = "cloudformation",
    out: Path | None = None,
) -> None:
    """The scanner and remediator roles for every account, and the forwarding of its events.

    Parameters
    ----------
    trust
        The ARN of a role or user that trueup runs as.
    write_trust
        The same for the remediator alone. By default, those of --trust.
    format
        A template for a StackSet, or a Terraform module.
    out
        Write it into this folder.
    """
    with open_project(path) as project:
        made = account_roles(read_estate(project, plan=False), project.config, trust, write_trust)
    if format == "terraform":
        name, text = "trueup-roles.tf", terraform_module(made)
    else:
        name, text = "trueup-roles.json", stack_template(made)
    if out:
        out.mkdir(parents=True, exist_ok=True)
        (out / name).write_text(text, encoding="utf-8")
        output.say(f"Wrote {out / name}. Nothing was deployed.")
    else:
        output.emit(text)
    for line in (*made.settings, *_notes("Before you deploy", made.notes)):
        output.say(line)


@app.command
def azure(
    path: Code = Path(),
    /,
    *,
    principal: Annotated[tuple[str, ...], Parameter(show_default=False)] = (),
    marker: Marker = None,
    out: Out = None,
    format: Format = "table",
) -> None:
    """Azure's nearest equivalents: a policy, a deployment stack's deny settings, and a lock.

    Parameters
    ----------
    principal
        The object id of a principal that a deployment stack exempts. Five at most.
    """
    if not path.is_dir():
        raise TrueupError(f"{path} is not a folder")
    settings = _with_marker(load_config(real_path(path)).guardrails, marker)
    _deliver(azure_guardrails(settings, principal), "azure", format, out)


def _estate(project: Project, plan: bool) -> ManagedEstate:
    with output.progress() as progress:
        estate = read_estate(project, plan, progress)
    if not estate.types:
        raise TrueupError(
            f"no code in {project.root} declares a resource, and no scan saw one; "
            "name the folder that holds your code"
        )
    return estate


def _with_marker(settings: GuardrailSettings, marker: str | None) -> GuardrailSettings:
    if marker is None:
        return settings
    key, _, value = marker.partition("=")
    try:
        return GuardrailSettings(marker_key=key.strip(), marker_values=(value.strip(),))
    except ValidationError:
        raise TrueupError("write --marker as a tag, like ManagedBy=terraform") from None


def _deliver(made: Guardrails, kind: str, format: str, out: Path | None) -> None:
    summary = list(_summary(made))
    if out:
        files = {f"{document.name}.json": document.text for document in made.documents}
        files = {f"trueup-{kind}.tf": made.terraform} if format == "terraform" else files
        out.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (out / name).write_text(text, encoding="utf-8")
        summary += ["", f"Wrote {counted(len(files), 'file')} to {out}. Nothing was attached."]
    elif format == "table":
        summary += ["", "To get them, add --out FOLDER, --format json or --format terraform."]
    if format == "json":
        listed = [{"name": document.name, "document": document.body} for document in made.documents]
        whole = {"schema": 1, "policies": listed, **made.lists, "notes": made.notes}
        output.emit(json.dumps(whole, indent=2) + "\n")
    elif format == "terraform" and not out:
        output.emit(made.terraform)
        for line in summary:
            output.say(line)
    else:
        output.emit("".join(f"{printable(line)}\n" for line in summary))


def _summary(made: Guardrails) -> Iterator[str]:
    yield "Generated"
    yield from _indented_table([[d.name, f"{len(d.text):,} characters"] for d in made.documents])
    for topic, title in _TITLES.items():
        rows = made.lists.get(topic)
        if rows or (rows is not None and topic == "would_deny"):
            yield from ("", f"{title} ({len(rows)})")
            yield from _indented_table([[*map(str, row.values())] for row in rows[:_MOST_ROWS]])
            if rest := len(rows[_MOST_ROWS:]):
                yield f"  and {rest} more; --format json lists all"
    yield from _notes("Before you attach", made.notes)


def _notes(title: str, notes: list[str]) -> Iterator[str]:
    yield from ("", title)
    for note in notes:
        yield from textwrap.wrap(note, 98, initial_indent="  - ", subsequent_indent="    ")


def _indented_table(rows: list[list[str]]) -> Iterator[str]:
    one_line_cells = ([" ".join(cell.split()) for cell in row] for row in rows)
    return (truncate(f"  {line}", 300) for line in aligned(one_line_cells).splitlines())
