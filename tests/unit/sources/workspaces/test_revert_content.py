"""What a revert would send without showing it, and what it leaves in the state."""

import hashlib
import json

import pytest

from tests.support.plans import drifted, plan, resource
from trueup.sources.workspaces.revert.other_drift import without_other_drift
from trueup.sources.workspaces.revert.unrecorded_content import unrecorded_content
from trueup.terraform.plan.document import read_plan

PAGE = {"key": "page.html", "source": "page.html", "content_type": "text/html"}
FUNCTION = {"filename": "page.html", "timeout": 10, "architectures": ["arm64"]}
DATABASE = {"password_wo": None, "password_wo_version": 1, "port": 5432}


@pytest.mark.parametrize(
    ("kind", "applied", "edit", "is_refused"),
    [
        ("aws_s3_object", PAGE, {"content_type": "text/plain"}, True),
        ("aws_s3_object", PAGE | {"etag": hashlib.md5(b"old").hexdigest()}, {"acl": "x"}, True),
        ("aws_s3_object", PAGE | {"etag": hashlib.md5(b"page").hexdigest()}, {"acl": "x"}, False),
        ("aws_s3_object", PAGE | {"tags": {"A": "b"}}, {"tags": {}}, False),
        ("aws_s3_object", PAGE, None, True),
        ("aws_lambda_function", FUNCTION, {"timeout": 60}, False),
        ("aws_lambda_function", FUNCTION, {"architectures": ["x86_64"]}, True),
        ("aws_lambda_function", {"s3_key": "api.zip"}, None, True),
        ("aws_lambda_function", {"s3_key": "api.zip", "s3_object_version": "v1"}, None, False),
        ("helm_release", {"chart": "./chart", "timeout": 1}, {"timeout": 2}, True),
        ("helm_release", {"chart": "nginx", "timeout": 1}, {"timeout": 2}, False),
        ("aws_iam_user", {"name": "page.html", "path": "/tmp/"}, None, False),
        ("aws_iam_policy", {"source": "x" * 9000 + "\0"}, None, False),
        ("aws_db_instance", DATABASE, {"port": 5433}, False),
        ("aws_db_instance", DATABASE, {"password_wo_version": 2}, True),
        ("aws_db_instance", DATABASE, None, True),
        ("aws_db_instance", DATABASE | {"password_wo_version": None}, None, False),
    ],
)
def test_content_is_sent_only_if_its_digest_is_recorded(tmp_path, kind, applied, edit, is_refused):
    """An `edit` of None is a deletion."""
    (tmp_path / "page.html").write_text("page")
    (tmp_path / "chart").mkdir()
    declared = applied | dict.fromkeys((edit or {}).keys() - applied.keys())
    planned = read_plan(plan(drifted(f"{kind}.a", declared, edit and declared | edit)))
    assert bool(unrecorded_content(planned, planned.resources[0], tmp_path)) is is_refused


def state(attributes, **more):
    entry = {"mode": "managed", "type": "acme_app", "name": "a"}
    entry["instances"] = [{"attributes": attributes}]
    return json.dumps({"serial": 7, "outputs": {}, "resources": [entry], **more}).encode()


def test_only_what_the_apply_wrote_stays_in_the_state():
    recorded = {"size": 1, "tags": {"A": "a", "Gone": "g"}, "limits": [{"cpu": 1, "ram": 1}]}
    live = {"size": 2, "tags": {"A": "b", "New": "n"}, "limits": [{"cpu": 2, "ram": 2}]}
    after = {"size": 2, "tags": {"A": "a", "New": "n"}, "limits": [{"cpu": 1, "ram": 2}]}
    planned = read_plan(plan(resource("acme_app.a", live, recorded, after)))
    restored = without_other_drift(state(recorded), state(after), planned)
    assert json.loads(restored) == json.loads(state(recorded, serial=8))


def test_a_value_that_someone_has_applied_since_is_left_alone():
    planned = read_plan(plan(resource("acme_app.a", {"size": 2}, {"size": 1})))
    assert without_other_drift(state({"size": 1}), state({"size": 3}), planned) is None


def test_a_long_number_and_a_dynamic_attribute_come_through_whole():
    third = b"0." + b"3" * 150

    def stored(spec):
        typed = {"value": spec, "type": ["object", dict.fromkeys(spec, "number")]}
        return state({"spec": typed, "share": 0.5}).replace(b"0.5", third)

    planned = read_plan(plan(resource("acme_app.a", {"spec": {"b": 2}}, {"spec": {"a": 1}})))
    restored = without_other_drift(stored({"a": 1}), stored({"b": 2}), planned)
    assert restored == stored({"a": 1}).replace(b'"serial": 7', b'"serial": 8')
