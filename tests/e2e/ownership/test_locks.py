"""Each backend's lock is read without being taken, and its other states are found."""

import json
import subprocess
import sys
from datetime import timedelta

import psycopg
import pytest

from tests.support.state_servers import TOKEN, run_state_server, self_signed
from trueup.aws.client import AwsClients
from trueup.config.schema import Config
from trueup.demo.lab import REGION
from trueup.model.clock import now
from trueup.model.drift.finding import Tool
from trueup.model.estate.workspace import Workspace
from trueup.terraform.states.backends import open_state
from trueup.terraform.states.location import StateLocation

STATE = json.dumps({"version": 4, "terraform_version": "1.9.0", "resources": []}).encode()
HOLD = """
import fcntl, sys
with open(sys.argv[1], "r+") as state:
    fcntl.lockf(state, fcntl.LOCK_EX)
    print(flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def opened(tmp_path):
    def in_backend(backend, workspace="default", **settings):
        reader = Workspace("app", tmp_path, tmp_path, Tool.TOFU)
        location = StateLocation(backend, settings, workspace, reader)
        return open_state(location, AwsClients(Config()))

    return in_backend


def info(operation="Apply", age=timedelta(0)):
    told = {"Who": "lee@laptop", "Operation": f"OperationType{operation}"}
    return json.dumps(told | {"Created": (now() - age).strftime("%Y-%m-%dT%H:%M:%S.123456789Z")})


def test_local(opened, tmp_path):
    (tmp_path / "terraform.tfstate").write_bytes(STATE)
    (tmp_path / ".terraform.tfstate.lock.info").write_text(info())
    assert opened("local").lock() is None  # a killed engine leaves that file behind
    command = [sys.executable, "-c", HOLD, tmp_path / "terraform.tfstate"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        lock = opened("local").lock()
    assert (lock.who, lock.is_applying) == ("lee@laptop", True)


def test_s3_and_dynamodb(opened, lab):
    s3, dynamodb = lab.client("s3"), lab.client("dynamodb")
    s3.create_bucket(Bucket="states", CreateBucketConfiguration={"LocationConstraint": REGION})
    dynamodb.create_table(
        TableName="locks",
        KeySchema=[{"AttributeName": "LockID", "KeyType": "HASH"}],
        AttributeDefinitions=[{"AttributeName": "LockID", "AttributeType": "S"}],
        BillingMode="PAY_PER_REQUEST",
    )
    objects = {"env:/blue/app": STATE, "other.tfstate": STATE, "notes": b"{}", "a.zip": b"PK"}
    for key, body in (objects | {"other.tfstate.tflock": info(age=timedelta(days=3))}).items():
        s3.put_object(Bucket="states", Key=key, Body=body)
    state = opened("s3", "blue", bucket="states", key="app", dynamodb_table="locks")
    assert (state.read(), state.lock()) == (STATE, None)
    item = {"LockID": {"S": "states/env:/blue/app"}, "Info": {"S": info("Plan")}}
    dynamodb.put_item(TableName="locks", Item=item)
    assert state.lock().is_for_a_plan
    listing = state.listing([state])
    read = {entry.url.removeprefix("s3://states/"): entry.read() for entry in listing.states}
    assert read == {"env:/blue/app": STATE, "other.tfstate": STATE, "notes": None}
    assert listing.locks[state.url].is_for_a_plan
    assert "looks abandoned" in str(listing.locks["s3://states/other.tfstate"])


def test_pg(opened, postgres_url):
    state = opened("pg", conn_str=postgres_url)
    assert (state.read(), state.lock()) == (b"", None)
    with psycopg.connect(postgres_url, autocommit=True) as engine:
        engine.execute("CREATE SCHEMA terraform_remote_state")
        engine.execute(
            "CREATE TABLE terraform_remote_state.states (id bigint, name text, data text)"
        )
        engine.execute("INSERT INTO terraform_remote_state.states VALUES (7, 'default', '{}')")
        engine.execute("SELECT pg_advisory_lock(8)")
        assert (state.read(), state.lock()) == (b"{}", None)
        engine.execute("SELECT pg_advisory_lock(7)")
        assert state.lock().is_applying


def test_hcp(opened, tmp_path, monkeypatch):
    tls = self_signed(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(tls[0]))
    with run_state_server(tls) as server:
        server.states = {"app": STATE, "other": STATE, "empty": b""}
        where = {"hostname": server.host, "organization": "acme", "token": TOKEN}
        state = opened("cloud", workspaces={"name": "app"}, **where)
        assert (state.read(), state.lock()) == (STATE, None)
        server.runs = {"app": "planned", "other": "applying"}
        assert not state.lock().is_applying
        listing = state.listing([state])
        assert [entry.read() for entry in listing.states] == [STATE, STATE, b""]
        assert listing.locks[f"{server.host}/acme/other"].is_applying
        assert server.writes == []
