"""The use cases that a command can run on the service, and how their values travel as JSON.

A command is written once, against `cli.client`. With TRUEUP_SERVER set, the client posts the use
case's name and arguments, and `web.api.commands` calls the same function on the service. Both
ends take the shapes from the function's own annotations.

To make a use case reachable, add it to one of the two tables. The client and the service may be
different releases, so keep the names here and the functions' parameter names, and give a new
parameter a default.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pkgutil import resolve_name
from typing import Any, get_type_hints

from pydantic import AwareDatetime, BaseModel, ConfigDict, TypeAdapter, create_model

from trueup.model.access import RoleError
from trueup.model.errors import RefusedError, TrueupError
from trueup.triage.suppressions.matcher import FindingChangedError

# Each takes the project first. They decide nothing, so any token may run them.
QUERIES = {
    "findings": "trueup.scan.stored:list_findings",
    "show": "trueup.scan.stored:finding_detail",
    "finding": "trueup.triage.decide:get_finding",
    "select": "trueup.triage.bulk:select",
    "exceptions": "trueup.triage.suppressions.exceptions:list_live",
    "exception-expiry": "trueup.triage.suppressions.exceptions:checked_expiry",
    "approvals": "trueup.triage.approvals.approvals:list_recent",
    "incidents": "trueup.triage.incidents.incidents:list_open",
    "incident-drift": "trueup.triage.incidents.incidents:drift_beside",
    "locks": "trueup.triage.deployment_locks:list_live",
    "lock-is-misspelled": "trueup.triage.deployment_locks:names_no_workspace",
    "fix-status": "trueup.service.requests:fix_status",
    "gate": "trueup.scan.gate.run:gate",
}
# Each takes the project and the caller first, and checks the caller's role itself.
ACTIONS = {
    "assign": "trueup.triage.decide:assign",
    "acknowledge": "trueup.triage.decide:acknowledge",
    "unacknowledge": "trueup.triage.decide:unacknowledge",
    "sign-off": "trueup.triage.decide:sign_off",
    "ticket": "trueup.triage.tickets:request_ticket",
    "exception-add": "trueup.triage.suppressions.exceptions:add",
    "exception-declare": "trueup.triage.suppressions.exceptions:declare",
    "exception-end": "trueup.triage.suppressions.exceptions:end",
    "approve": "trueup.triage.approvals.approvals:approve",
    "reject": "trueup.triage.approvals.approvals:reject",
    "incident-open": "trueup.triage.incidents.incidents:open_incident",
    "incident-log": "trueup.triage.incidents.incidents:log_change",
    "incident-remove": "trueup.triage.incidents.incidents:remove_change",
    "incident-close": "trueup.triage.incidents.incidents:close_incident",
    "lock-acquire": "trueup.triage.deployment_locks:acquire",
    "lock-renew": "trueup.triage.deployment_locks:renew",
    "lock-release": "trueup.triage.deployment_locks:release",
    "pause": "trueup.triage.deployment_locks:pause",
    "resume": "trueup.triage.deployment_locks:resume",
    "fix": "trueup.service.requests:enqueue_remedy",
    "fix-refused": "trueup.service.requests:refuse_fix",
}
# The errors that commands tell apart, each before its base class.
ERRORS: dict[str, type[TrueupError]] = {
    "role": RoleError,
    "finding-changed": FindingChangedError,
    "refused": RefusedError,
    "error": TrueupError,
}

PATH = "/commands"
LARGEST_PLAN = 256 * 2**20  # bytes of JSON, before they are compressed

_PATHS = QUERIES | ACTIONS
_NAMES = {path: name for name, path in _PATHS.items()}


@dataclass(frozen=True, slots=True)
class UseCase:
    name: str
    function: Callable[..., Any]
    arguments: type[BaseModel]  # all but the project and the caller
    result: TypeAdapter[Any]

    @property
    def is_query(self) -> bool:
        return self.name in QUERIES


@cache
def named(name: str) -> UseCase:
    """Raises KeyError for a name that neither table has."""
    function = resolve_name(_PATHS[name])
    hints = get_type_hints(function)
    parameters = list(inspect.signature(function).parameters.values())
    fields: dict[str, Any] = {
        parameter.name: (
            AwareDatetime if hints[parameter.name] is datetime else hints[parameter.name],
            ... if parameter.default is parameter.empty else parameter.default,
        )
        for parameter in parameters[1 if name in QUERIES else 2 :]
    }
    arguments = create_model(name, __config__=ConfigDict(extra="forbid"), **fields)
    return UseCase(name, function, arguments, TypeAdapter(hints["return"]))


def of(function: Callable[..., Any]) -> UseCase:
    return named(_NAMES[f"{function.__module__}:{function.__name__}"])
