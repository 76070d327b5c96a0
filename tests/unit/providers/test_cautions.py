"""What a revert must not do unasked, outside AWS."""

import pytest

from trueup.config.decisions import RemedyLimits
from trueup.diff.compare import Difference
from trueup.diff.mask import masked
from trueup.guards.steps import check_steps
from trueup.model.drift.assessment import Assessment, Stake
from trueup.model.drift.finding import Change, Finding, Kind
from trueup.model.paths import split_path
from trueup.model.remedies.fix import Effect, Step


def guards(kind, change):
    finding = Finding("f1", Kind.CHANGED, "app", f"{kind}.a", kind, "", (change,))
    step = Step(f"{kind}.a", kind, Effect.UPDATE, (change,))
    return {objection.guard for objection in check_steps(finding, [step], RemedyLimits())}


@pytest.mark.parametrize(
    ("kind", "path", "guard"),
    [
        ("azurerm_mssql_database", "sku_name", "capacity"),
        ("google_sql_database_instance", "settings[0].tier", "capacity"),
        ("helm_release", "version", "rollback"),
        ("github_repository", "visibility", "irreversible"),
    ],
)
def test_a_listed_attribute_is_guarded_and_no_other(kind, path, guard):
    assert guards(kind, Change(path, "a", "a", "b")) == {guard}
    assert guards(kind, Change("description", "a", "a", "b")) == set()


def test_the_map_of_a_clusters_roles_may_both_lock_out_and_let_in():
    change = Change("data.mapRoles", "a", "a", "b")
    assert guards("kubernetes_config_map_v1", change) == {"exclusive", "exposure"}


@pytest.mark.parametrize(
    ("kind", "path"), [("azurerm_key_vault_secret", "value"), ("kubernetes_secret_v1", "data.a")]
)
def test_a_secret_that_may_have_been_rotated_is_not_put_back(kind, path):
    steps = split_path(path)
    rotated = Difference(steps, "first-hunter2", None, "second-hunter2")
    change = masked(rotated, kind, [{steps[0]: True}])  # as the provider marks it
    assert guards(kind, change) == {"rollback"}


def test_a_member_is_neither_put_back_nor_taken_away_unasked():
    kind = "google_project_iam_binding"
    assert guards(kind, Change("members", None, None, "user:a", element=True)) == {"exclusive"}
    assert guards(kind, Change("members", "user:a", "user:a", None, element=True)) == {"exposure"}


@pytest.mark.parametrize(("is_worse", "expected"), [(True, set()), (False, {"exposure"})])
def test_what_was_closed_by_hand_is_not_opened_again(is_worse, expected):
    assessment = Assessment(Stake.ANY_ADDRESS, is_worse)
    change = Change("default_action", "a", "a", "b", assessment=assessment)
    assert guards("azurerm_storage_account_network_rules", change) == expected
