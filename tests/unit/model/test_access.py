"""Every use case checks its caller's role itself, so no front can forget to."""

import inspect

import pytest

from tests.support.decisions import project_with
from trueup.model.access import ROLE_NEEDED, Principal, Role, RoleError, UserAction
from trueup.model.drift.decision import Action
from trueup.remedy import actions as remedy_actions
from trueup.remedy.request import RemedyRequest
from trueup.service import requests
from trueup.service.use_cases import QUERIES
from trueup.tags.check import release_quarantine
from trueup.triage import decide, deployment_locks, tickets
from trueup.triage.approvals import approvals
from trueup.triage.incidents import incidents
from trueup.triage.suppressions import exceptions
from trueup.triage.suppressions.baseline import changes


def functions_of(*modules):
    return [
        function
        for module in modules
        for name, function in inspect.getmembers(module, inspect.isfunction)
        if function.__module__ == module.__name__ and not name.startswith("_")
    ]


TRIAGE = functions_of(decide, exceptions, changes, incidents, approvals, deployment_locks, tickets)
USE_CASES = [
    *(function for function in TRIAGE if "caller" in inspect.signature(function).parameters),
    *(
        function
        for function in functions_of(remedy_actions, requests)
        if f"{function.__module__}:{function.__name__}" not in QUERIES.values()  # these only read
    ),
    release_quarantine,
]


@pytest.fixture
def project(store, tmp_path):
    return project_with(store, tmp_path)


def call(use_case, project, role, **given):
    """Other arguments are None, so a use case that acts before its check fails in another way."""
    known = {"project": project, "caller": Principal("lee", role), "action": Action.REVERT}
    known |= {"request": RemedyRequest("lee")} | given
    needed = (
        parameter.name
        for parameter in inspect.signature(use_case).parameters.values()
        if parameter.default is parameter.empty and parameter.kind is not parameter.VAR_KEYWORD
    )
    return use_case(**{name: known.get(name) for name in needed})


def test_every_operation_has_a_role():
    assert ROLE_NEEDED.keys() == set(UserAction)


@pytest.mark.parametrize("use_case", USE_CASES, ids=lambda function: function.__name__)
def test_a_viewer_can_do_nothing(project, use_case):
    with pytest.raises(RoleError, match="yours is viewer"):
        call(use_case, project, Role.VIEWER)


@pytest.mark.parametrize(
    ("use_case", "role"),
    [
        (approvals.approve, Role.OPERATOR),
        (release_quarantine, Role.OPERATOR),
        (requests.issue_token, Role.APPROVER),
        (requests.revoke_token, Role.APPROVER),
    ],
)
def test_the_role_below_the_needed_one_is_refused(project, use_case, role):
    with pytest.raises(RoleError):
        call(use_case, project, role)


@pytest.mark.parametrize("use_case", [remedy_actions.run_remedy, requests.enqueue_remedy])
def test_an_operator_may_not_override_a_guard(project, use_case):
    overriding = RemedyRequest("lee", "test", overrides=frozenset({"scope"}))
    with pytest.raises(RoleError, match="approver"):
        call(use_case, project, Role.OPERATOR, request=overriding)
