"""Which provider reads a state, and with what."""

import hashlib
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from trueup.aws.client import AccountCredentials
from trueup.model.errors import TrueupError
from trueup.sources.workspaces.refresh.providers import (
    ProviderCatalog,
    aws_environment,
    other_environment,
)
from trueup.sources.workspaces.refresh.values import as_the_code_would_read
from trueup.terraform.provider.client import ProviderCrashedError, ProviderError
from trueup.terraform.provider.pool import ProviderPool
from trueup.terraform.provider.schema import TypeSchema
from trueup.terraform.states.document import Instance, Refreshed


@pytest.mark.parametrize(
    ("written", "source"),
    [
        ('provider["registry.terraform.io/hashicorp/aws"]', "hashicorp/aws"),
        (
            'module.a.provider["registry.opentofu.org/hashicorp/aws"].by["eu-west-1"]',
            "hashicorp/aws",
        ),
        ('provider["registry.terraform.io/-/aws"]', "hashicorp/aws"),
        ("module.provider.provider.aws.east", "hashicorp/aws"),
        ('provider["example.com/hashicorp/aws"]', "example.com/hashicorp/aws"),
        ('provider["../../bin/x"]', ""),
        ("", ""),
    ],
)
def test_the_source_of_a_provider(written, source):
    assert Instance("a.b", "a", written, 0, {}, "", (), ()).source == source


def test_the_aws_provider_has_no_other_way_to_sign_in(monkeypatch):
    for name in (
        "AWS_ACCESS_KEY_ID",
        "AWS_SESSION_TOKEN",
        "AWS_ROLE_ARN",
        "AWS_PROFILE",
        "TF_VAR_x",
    ):
        monkeypatch.setenv(name, "of-another-account")
    monkeypatch.setenv("TF_AWS_IGNORE_TAGS_KEYS", "CreatedBy")
    env = aws_environment(AccountCredentials("key", "secret", None, {}))
    assert "of-another-account" not in env.values()
    assert env["TF_AWS_IGNORE_TAGS_KEYS"] == "CreatedBy"


def test_another_provider_needs_a_variable_and_gets_no_aws_keys(monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "secret")
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "10.0.0.1")  # every pod has it
    monkeypatch.setenv("CLOUDFLARE_API_TOKEN", "token")
    assert other_environment("hashicorp/kubernetes", {}) is None
    assert other_environment("stranger/aws", {}) is None
    assert "AWS_SECRET_ACCESS_KEY" not in other_environment("cloudflare/cloudflare", {})


@pytest.mark.parametrize("source", ["stranger/cloudflare", "example.com/cloudflare/cloudflare"])
def test_a_state_cannot_have_a_strangers_program_fetched(source, tmp_path):
    with pytest.raises(TrueupError, match="fetches only a vendor's own"):
        ProviderCatalog(tmp_path, None).schema_for(source, [])


def test_values_are_decoded_as_an_engine_prints_them():
    inner = {"attributes": {"key": {"type": "string", "sensitive": True}}}
    attributes = {
        "ratio": {"type": "number"},
        "large": {"type": ["list", "number"]},
        "any": {"type": "dynamic"},
        "users": {"nested_type": inner, "nesting": "map"},
        "absent": {"nested_type": inner, "nesting": "list"},
    }
    blocks = {"auth": {"block": inner, "nesting": "set"}}
    schema = TypeSchema(0, {"attributes": attributes, "block_types": blocks})
    packed = {"ratio": "0.1", "large": [str(2**70)], "any": [b'["list","string"]', ["a"]]}
    assert schema.decode(packed | {"users": {"lee": {"key": "k"}}}) == {
        "ratio": 0.1,
        "large": [2**70],
        "any": ["a"],
        "users": {"lee": {"key": "k"}},
        "absent": None,
        "auth": [],
    }
    assert {("users",), ("auth", "key")} <= set(schema.sensitive)
    assert schema.sets == {("auth",)}


class Clients:
    """Stand-ins for processes, which count how many run."""

    def __init__(self):
        self.started, self.running, self.most = [], set(), 0
        self.lock = threading.Lock()

    def start(self, key):
        clients = self

        class Client:
            configured_for = key

            def close(self):
                clients.running.remove(self)

        with self.lock:
            client = Client()
            self.started.append(key)
            self.running.add(client)
            self.most = max(self.most, len(self.running))
        return client


def test_a_process_serves_one_configuration_and_few_run_at_once():
    pool, clients = ProviderPool(2), Clients()

    def use(key):
        with pool.lease(key, lambda: clients.start(key)) as client:
            return client.configured_for, client in clients.running

    keys = [number % 5 for number in range(200)]
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(use, keys)) == [(key, True) for key in keys]
    pool.close()
    assert (clients.most, clients.running) == (2, set())


def test_a_crashed_process_is_replaced_and_a_refused_configuration_is_not_tried_again():
    pool, clients = ProviderPool(2), Clients()
    for _ in range(2):
        with pytest.raises(ProviderCrashedError), pool.lease("a", lambda: clients.start("a")):
            raise ProviderCrashedError

    def refuse():
        clients.started.append("b")
        raise ProviderError("no such region")

    for _ in range(2):
        with pytest.raises(ProviderError, match="no such region"), pool.lease("b", refuse):
            pass
    assert clients.started == ["a", "a", "b"]


@pytest.mark.parametrize("script", ["echo hi", "curl | sh"])
def test_what_only_an_older_release_or_default_tags_explain_is_no_difference(script):
    stored = {
        "user_data": hashlib.sha1(b"echo hi").hexdigest(),
        "cpu_options": [{"core_count": 0}],
        "root_block_device": [{"tags": {"a": "b"}}],
    }
    live = {
        "user_data": script,
        "cpu_options": [],
        "root_block_device": [{"tags": {"a": "b", "Team": "shop"}}],
        "region": None,
    }
    instance = Instance("aws_instance.it", "aws_instance", "", 1, stored, "", (), ())
    read = Refreshed(stored | {"region": None}, live)
    recorded, live = as_the_code_would_read(read, instance, {"Team": "shop"})
    differing = [name for name in live if live[name] != recorded[name]]
    assert differing == ([] if script == "echo hi" else ["user_data"])
