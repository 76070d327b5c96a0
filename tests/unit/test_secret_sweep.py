"""Plant a secret in each place where a value can enter, and look for it in all that comes out."""

import json
import logging
import re

import pytest

from tests.support import secrets
from tests.support.plans import drifted, opened_port, plan, policy, resource, rule
from tests.support.secret_sweep import sweep
from tests.support.service import open_inbox
from trueup.diff.mask import Evidence
from trueup.model.clock import now
from trueup.model.drift.assessment import Deployment
from trueup.model.drift.finding import Change, Child, Finding, Kind, Tool
from trueup.model.drift.scan import Coverage, CoverageStatus, Dropped
from trueup.model.estate.workspace import Claim
from trueup.ownership.claims import Claims
from trueup.ownership.owners import Holdings, save_claims
from trueup.project import open_project
from trueup.report.formats import render
from trueup.scan.record import record
from trueup.service import logs
from trueup.sources.observation import Observation

# Where a piece of text can sit in a resource.
HOLDERS = {
    "attribute": lambda text: {"note": text},
    "list": lambda text: {"command": ["sh", text]},
    "block": lambda text: {"step": [{"name": "a", "run": text}, {"name": "b"}]},
    "tag": lambda text: {"tags": {"note": text}},
    "document": lambda text: {"definition": json.dumps({"States": [{"Input": text}]})},
    "policy": lambda text: {"policy": policy({"Action": "s3:*", "Resource": text})},
}
# Where a bare secret is known by its place.
PLACES = {
    "namespaced tag": lambda secret: {"tags": {"app:db_password": secret}},
    "tag with a path": lambda secret: {"tags": {"example.test/api-token": secret}},
    "tag with spaces": lambda secret: {"tags": {"Admin Password": secret}},
    "argument list": lambda secret: {"args": ["run", "--password", secret]},
    "header": lambda secret: {"header": [{"header_name": "X-Api-Key", "header_value": secret}]},
    "listener's header": lambda secret: {
        "condition": [
            {"http_header": [{"http_header_name": "X-Origin-Verify", "values": [secret]}]}
        ]
    },
    "firewall's header": lambda secret: {
        "byte_match_statement": [
            {
                "search_string": secret,
                "field_to_match": [{"single_header": [{"name": "authorization"}]}],
            }
        ]
    },
    "map of headers": lambda secret: {"header_parameters": {"X-Key": secret}},
    "query": lambda secret: {"query_string_parameters": {"k": f"{secret}Zq8Lm3Xv7Rt2"}},
    "path": lambda secret: {"resource_path": f"/ping/{secret}Zq8Lm3Xv7Rt2"},
    "referer": lambda secret: {
        "Condition": {"StringEquals": {"aws:Referer": f"{secret}Zq8Lm3Xv7"}}
    },
    "option": lambda secret: {"Settings": [{"OptionName": "DBPassword", "Value": secret}, {}]},
    "redis": lambda secret: {"command": ["redis-server", "--requirepass", secret]},
    "short flag": lambda secret: {"command": ["redis-cli", "-a", secret, "ping"]},
    "variable": lambda secret: {"container": [{"env": [{"name": "PLAIN", "value": secret}]}]},
    "manifest": lambda secret: {"object": {"kind": "Secret", "data": {"a": secret}}},
    "key called name": lambda secret: {"object": {"kind": "Secret", "data": {"name": secret}}},
    "map key": lambda secret: {"mirrors": {f"https://app:{secret}@example.test": "on"}},
    "block name": lambda secret: {"link": [{"name": f"a?token={secret}", "n": secret[-3:]}, {}]},
}


def secret(*place):
    """Letters only. It spells its place, so that a leak says where it came from."""
    letters = str.maketrans("0123456789", "ABCDEFGHIJ")
    return "Planted" + re.sub(r"\W", "", "".join(map(str, place))).translate(letters)


def leaks(text):
    return set(re.findall(r"Planted\w*", text))


def planted_resources():
    for holder, shape in HOLDERS.items():
        for number, text in enumerate(secrets.TEXTS):
            was, live = (text.replace("§", secret(holder, number, side)) for side in "ab")
            yield drifted(f"a_thing.{holder}[{number}]", shape(was), shape(live))
    for number, (place, shape) in enumerate(PLACES.items()):
        was, live = (shape(secret(place, side)) for side in ("was", "live"))
        yield drifted(f"a_thing.place[{number}]", was, live)
    yield from in_names()
    for number in range(300):  # many known secrets, each copied to where there is no mark
        value = secret("many", number)
        yield resource(f"a_key.many[{number}]", {"text": value}, after_sensitive={"text": True})
    copies = " ".join(secret("many", number) for number in (0, 250, 299))
    yield drifted("a_thing.copies", {"note": "a"}, {"note": copies, "tags": {"a": copies}})
    live = {"id": "sg-1", "ingress": [rule(22, "10.0.0.0/8", description=copies)]}
    yield resource("aws_security_group.child", live, {"id": "sg-1", "ingress": []})


def in_names():
    marked = {"after_sensitive": {"text": True}}
    for kind in ("a_thing", "aws_thing", "aws_ssm_parameter"):
        value = secret("id", kind)
        names = {"id": f"a/{value}", "arn": f"arn:aws:a:::{value}", "text": value}
        yield drifted(f"{kind}.id", names | {"size": 1}, names | {"size": 2}, **marked)
    whole = {"id": secret("whole id"), "text": secret("whole id")}
    yield resource("a_thing.whole", None, whole, whole, **marked)
    url = {"id": f"https://app:{secret('url id')}@example.test"}
    yield resource("a_thing.url", None, url, url)
    unmarked = {"id": f"app:{secret('unmarked')}", "password": secret("unmarked")}
    yield drifted("a_thing.unmarked", unmarked | {"size": 1}, unmarked | {"size": 2})


@pytest.fixture
def said(command):
    return lambda *arguments: "".join(command(*arguments)[1:])


def test_nothing_in_a_plan_comes_out(said, tmp_path):
    planted = list(planted_resources())
    (tmp_path / "plan.json").write_text(json.dumps(plan(*planted)))
    with open_inbox() as inbox:
        config = {"channels": {"all": {"type": "webhook", "url": inbox.url, "secret": "k" * 32}}}
        config["rules"] = [{"channel": "all", "severity": "critical"}]
        (tmp_path / "trueup.yaml").write_text(json.dumps(config))
        arguments = ("scan", "--plan", "plan.json", "--explain", "--notify")
        out, report = secrets.in_every_format(said, *arguments)
        assert inbox.taken
        out += str(inbox.taken)
    found = report["findings"]
    assert len(found) == len(planted) - 300
    assert all(c["recorded"] != c["live"] for finding in found for c in finding["changes"])
    ids = [finding["id"] for finding in found if "[" not in finding["address"]]
    out += secrets.in_every_format(said, "findings")[0]
    out += "".join(said("show", name) for name in ids) + said("report")
    with open_project(tmp_path) as project:
        out += secrets.on_the_dashboard(project, ids)
    assert leaks(out + secrets.in_the_work_folder(tmp_path)) == set()


def test_a_canary_in_each_attribute_takes_no_way_out(tmp_path):
    """`python -m tools.secret_sweep` does this with the real schema of every listed type."""
    text = {"type": "string", "optional": True}
    attributes = {f"field_{number}": text for number in range(8)} | {
        "db_password": text,
        "material": text | {"sensitive": True},
        "words": text | {"type": ["list", "string"]},
        "tags": text | {"type": ["map", "string"]},
    }
    block = {
        "attributes": attributes,
        "block_types": {"part": {"block": {"attributes": attributes}}},
    }
    swept = sweep(tmp_path, {"a_thing": block}, {"a_family": "a_thing"})

    assert swept.leaks() == {}
    assert swept.evidence.keys() == set(Evidence)
    assert swept.evidence.total() == len(swept.planted)


def test_a_finding_with_a_masked_id_keeps_its_id_and_resolves(findings_in):
    was = {"id": f"a/{secret()}9", "text": f"{secret()}9", "size": 1}
    marked = {"after_sensitive": {"text": True}}
    changed = drifted("a_thing.a", was, was | {"size": 2}, **marked)
    assert [f["id"] for f in findings_in(changed)] == [f["id"] for f in findings_in(changed)]
    assert findings_in(resource("a_thing.a", was, was | {"size": 2}, code=was, **marked)) == []


def test_a_source_that_masks_nothing_leaks_nothing(tmp_path):
    url = f"https://app:{secret('source')}@example.test"
    finding = Finding(
        *("f1", Kind.ATTACHED, "app", "a_thing.a", "a_thing", url),
        changes=(
            Change(
                "link",
                None,
                None,
                {"url": url, "password": secret("field")},
                routine=url,
                deployment=Deployment((url,), (url,), (url,)),
            ),
        ),
        signs=(url,),
        resource_id=url,
        arn=url,
        tags={"token": secret("tag"), url: "a"},
        child=Child("link", "a", "b", "link", url, url),
        note=url,
    )
    observation = Observation(
        Coverage("app", CoverageStatus.PARTIAL, url),
        Tool.PULUMI,
        [finding],
        dropped=[Dropped("app", url, url, "rule", "reason")],
    )
    with open_project(tmp_path) as project:
        claims = Claims([Claim("app", f'a_thing.a["{url}"]', "a_thing", url, url)], [])
        save_claims(project, [Holdings({"app": claims})], now())
        result = record(project, [observation], [finding], (), now(), "test")
    assert "example.test" in secrets.in_the_work_folder(tmp_path)
    assert leaks(repr(result) + render(result, "json", True)) == set()
    assert leaks(secrets.in_the_work_folder(tmp_path)) == set()


def test_nor_does_a_reason_that_someone_types(said, tmp_path):
    (tmp_path / "plan.json").write_text(json.dumps(plan(opened_port())))
    (found,) = secrets.in_every_format(said, "scan", "--plan", "plan.json")[1]["findings"]
    reason = f"vendor access, password={secret('reason')}"
    out = said("exception", "add", found["id"], "--until", "1d", "--reason", reason)
    out += said("show", found["id"])
    assert "vendor access" in out
    assert leaks(out + secrets.in_the_work_folder(tmp_path)) == set()


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://app@127.0.0.1:9/db?password=§",
        "postgresql://app@127.0.0.1:9/db?sslpassword=a%20§&sslmode=disable",
        "postgresql://app:§@127.0.0.1:9/db",
        "postgresql://app:a@§@/db?host=127.0.0.1&port=9",
        "postgresql://app:§/db",
        "nosuch://app:§@127.0.0.1:9/db",
    ],
)
@pytest.mark.parametrize("name", ["findings", "doctor"])
def test_nor_the_url_of_a_store_that_fails(command, monkeypatch, url, name):
    monkeypatch.setenv("TRUEUP_STORE", url.replace("§", secret("store")))
    code, out, err = command(name)
    assert (code, leaks(out + err)) == (1, set())


def test_nor_a_log_line():
    said = f"token={secret('log')}"
    error = ValueError(said)
    entry = {"msg": said, "facts": {"job": said}, "exc_info": (ValueError, error, None)}
    line = logs._AsJson().format(logging.makeLogRecord(entry | {"levelname": "ERROR"}))
    assert line.count("token=(sensitive)") == 3
