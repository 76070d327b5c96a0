"""What is masked on which evidence, what stays readable, and what a hash gives away."""

import json
import stat

import pytest

from tests.support.plans import drifted, plan, resource, scan_document
from trueup.diff.mask import mask_value
from trueup.model.secrets.text import mask_text
from trueup.store.database import Store

COMMIT = "9fceb02d0ae598e95dc970b74767f19372d61af8"
TENANT = "72f988bf-86f1-41af-91ab-2d7cd011db47"
TOKEN = "5f1c9a7e3b2d48c6a0e4f7b1d3c5e9a2"
HOOK = "https://hooks.slack.com/services/T0MADEUP/B0MADEUP/{}"
ROLE = "arn:aws:iam::111122223333:role/deploy"
SSH_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIMadeUp0Key1For2Tests3Only4x9Qz7Lm me@laptop"


@pytest.mark.parametrize(
    ("secret", "holder"),
    [
        ("Sunshineday", lambda s: resource("a_db.a", {"password": s})),
        ("8472910356", lambda s: resource("a_db.a", {"user": [{"admin_password": s}]})),
        ("4821", lambda s: resource("a_db.a", {"set": [{"name": "DB_PASSWORD", "value": s}]})),
        ("x9!Qz", lambda s: resource("a_db.a", {"text": s}, after_sensitive={"text": True})),
        ("owl", lambda s: resource("a_db.a", {"text": s}, after_sensitive={"text": True})),
    ],
)
def test_a_whole_word_copy_is_masked_however_plain(findings_in, secret, holder):
    live = {"note": f"log in with {secret}.", "tags": {"hint": secret}}
    (found,) = findings_in(holder(secret), drifted("a_thing.a", {"note": "a"}, live))
    assert secret not in json.dumps([found[key] for key in ("summary", "tags")])
    assert [change["masked"] for change in found["changes"]] == [True, True]


def test_a_plain_password_inside_another_word_is_no_copy(findings_in):
    holder = resource("a_db.a", {"password": "postgres", "pin": "10"})
    live = {"engine": "aurora-postgresql", "range": "10.0.0.0/8"}
    (found,) = findings_in(holder, drifted("a_thing.a", {"engine": "a", "range": "b"}, live))
    assert {change["path"]: change["live"] for change in found["changes"]} == live


@pytest.mark.parametrize("value", ["prod", "subnet-0123456789abcdef0", ROLE])
def test_nor_is_a_setting_or_an_id_that_a_parameter_holds(findings_in, value):
    values = {"name": "/app/place", "type": "String", "value": value}
    holder = resource("aws_ssm_parameter.a", values, after_sensitive={"value": True})
    (found,) = findings_in(holder, drifted("a_thing.a", {"place": "a"}, {"place": value}))
    assert found["changes"][0]["live"] == value


def test_a_url_loses_only_its_random_part_and_still_differs(findings_in):
    was, live = (f"https://pager.example.test/{key}/enqueue" for key in (TOKEN, TOKEN[::-1]))
    (found,) = findings_in(drifted("a_hook.a", {"endpoint": was}, {"endpoint": live}))
    (change,) = found["changes"]
    assert change["declared"] == "https://pager.example.test/(sensitive)/enqueue"
    assert change["live"] == "https://pager.example.test/(sensitive #2)/enqueue"


@pytest.mark.parametrize(
    "token", ["glrt-" + "aB3dE5gH7j" * 2, "sq0csp-" + "aB3dE5gH7j" * 4 + "k9L", f"{TOKEN}-us12"]
)
def test_a_vendors_token_is_known_by_the_rule_set(token):
    assert mask_text(f"sent {token} twice") == "sent (sensitive) twice"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("api_key_source", "HEADER"),
        ("api_key_selection_expression", "$request.header.x-api-key"),
        ("credentials", ROLE),
        ("secret", "arn:aws:secretsmanager:eu-west-1:111122223333:secret:db-AbCdEf"),
        ("admin_public_key", SSH_KEY),
        ("image", f"registry.example.test/app@sha256:{TOKEN * 2}"),
        ("source", f"git::https://git.example.test/a/b.git?ref={COMMIT}"),
        ("issuer", f"https://login.microsoftonline.com/{TENANT}/v2.0"),
        ("issuer", f"https://oidc.eks.eu-west-1.amazonaws.com/id/{TOKEN.upper()}"),
        ("queue", "https://sqs.eu-west-1.amazonaws.com/111122223333/A-Jobs4A7E3555-1X2Y3Z4W5V6U"),
        ("link", "https://example.test/docs/AmazonEC2ContainerRegistryReadOnly"),
        ("command", f"deploy --commit {COMMIT} --subnet subnet-0123456789abcdef0"),
        ("command", ["deploy", COMMIT, "--tenant-id", TENANT]),
    ],
)
def test_what_people_need_stays_readable_in_findings_and_diffs(findings_in, name, value):
    was = {name: ["a"] if isinstance(value, list) else "a"}
    (found,) = findings_in(drifted("a_thing.a", was, {name: value}))
    line = f"+  {name} = {json.dumps(value)}"

    assert "sensitive" not in json.dumps([change["live"] for change in found["changes"]])
    assert mask_value({name: value}, "a_thing") == {name: value}
    assert mask_text(line) == line


def hooks(*keys, size=2):
    return [
        drifted(
            f'a_thing.a["{HOOK.format(key)}"]', {"id": key[-1], "n": 1}, {"id": key[-1], "n": size}
        )
        for key in keys
    ]


def test_a_secret_in_an_address_is_masked_and_its_finding_can_be_decided(command, tmp_path):
    def scan(*resources):
        (tmp_path / "plan.json").write_text(json.dumps(plan(*resources)))
        return json.loads(command("scan", "--plan", "plan.json", "--format", "json")[1])["findings"]

    first, second = scan(*hooks("PlantedA", "PlantedB"))
    assert first["address"] != second["address"]
    assert first["id"] != second["id"]
    assert command("exception", "add", first["id"], "--until", "1d", "--reason", "a")[0] == 0
    assert command("baseline", "accept", "--yes", "--reason", "old")[0] == 0

    again = scan(*hooks("PlantedA", "PlantedB"))
    assert {f["id"]: f["status"] for f in again} == {
        first["id"]: "excepted",
        second["id"]: "baselined",
    }
    written = [tmp_path / "trueup.baseline.json", tmp_path / ".trueup/trueup.db"]
    assert b"Planted" not in b"".join(file.read_bytes() for file in written)

    written[1].unlink()
    by_object = {f["resource_id"]: f["status"] for f in scan(*hooks("PlantedA", "PlantedB"))}
    assert by_object == {first["resource_id"]: "open", second["resource_id"]: "baselined"}


def with_secret(word):
    values = {
        "id": f"db://app:{word}@db",
        "password": word,
        "link": [{"to": f"db://app:{word}@db"}, {"to": "a"}, {"to": "b"}],
        "mirrors": {f"https://app:{word}@example.test": "on"},
    }
    was = {"id": values["id"], "password": "first-1", "link": [{"to": "a"}, {"to": "b"}]}
    return plan(drifted(f'a_db.a["{HOOK.format(word)}"]', was, values))


def test_the_baseline_file_is_the_same_whatever_the_secret(command, tmp_path):
    files = []
    for word in ("Planted-1", "Planted-2"):
        root = tmp_path / word[-1]
        root.mkdir()
        scan_document(root, with_secret(word))
        assert command("baseline", "accept", "--path", root, "--yes", "--reason", "old")[0] == 0
        (entry,) = json.loads((root / "trueup.baseline.json").read_text())["entries"]
        files.append(entry | {"at": None})
    assert files[0] == files[1]
    assert len(files[0]["covered"]) == 3


def test_two_stores_hash_one_secret_differently(tmp_path):
    revisions = []
    for name in ("a", "a", "b"):
        (tmp_path / name).mkdir(exist_ok=True)
        (found,) = scan_document(tmp_path / name, with_secret("Planted-1"))["findings"]
        revisions.append((found["id"], found["revision"]))
    assert revisions[0] == revisions[1] != revisions[2]
    assert revisions[0][0] == revisions[2][0]


@pytest.mark.parametrize("is_there", [False, True])
def test_the_store_is_private_in_a_folder_that_is_not(tmp_path, is_there):
    file = tmp_path / "store.db"
    if is_there:
        file.touch(0o644)
    with Store(f"sqlite:///{file}"):
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
