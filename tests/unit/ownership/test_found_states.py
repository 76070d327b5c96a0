"""A search of other states reads only what has changed, keeps only ids, and names its gaps."""

import json
from datetime import timedelta

import pytest

from tests.support.decisions import project_with
from tests.support.history import ACCOUNT, REGION, stray
from trueup.model.clock import now
from trueup.model.errors import TrueupError
from trueup.model.estate.workspace import Claim
from trueup.ownership import found_states
from trueup.ownership.claims import Claims
from trueup.ownership.found_states import ListedState, Listing
from trueup.ownership.owners import Holdings, OwnerFinder, Ownership, Search, save_claims
from trueup.ownership.unread import StateLock


def state(*names, lineage="theirs", extra=()):
    arn = f"arn:aws:ec2:{REGION}:{ACCOUNT}:instance/"
    instances = [{"attributes": {"id": f"i-{n}", "arn": f"{arn}i-{n}"}} for n in names]
    resources = [{"mode": "managed", "type": "aws_instance", "name": "it", "instances": instances}]
    return json.dumps(
        {"version": 4, "lineage": lineage, "resources": [*resources, *extra]}
    ).encode()


class Bucket(OwnerFinder):
    def __init__(self, project):
        self.project = project
        self.objects, self.locks, self.reads, self.problem = {}, {}, [], None

    def latest(self, account, region):
        return Search()

    def other_states(self):
        listed = [
            ListedState(url, str(hash(content)), lambda url=url: self._read(url))
            for url, content in self.objects.items()
        ]
        return [Listing("s3://b", [] if self.problem else listed, self.locks, self.problem)], ()

    def _read(self, url):
        self.reads.append(url)
        if self.objects[url] is None:
            raise TrueupError("AccessDenied")
        return self.objects[url]

    def ask(self, name):
        self.reads.clear()
        return Ownership(self.project, [Holdings(finder=self)]).holder_of(stray(name))


@pytest.fixture
def bucket(store, tmp_path):
    return Bucket(project_with(store, tmp_path))


def test_only_what_has_changed_is_read_again(bucket):
    bucket.objects = {"s3://b/one": state("a"), "s3://b/two": state("b")}
    assert bucket.ask("a").holder.target == "s3://b/one"
    bucket.objects["s3://b/one"] = state("c")
    assert (bucket.ask("a").holder, bucket.reads) == (None, ["s3://b/one"])
    del bucket.objects["s3://b/two"]
    assert (bucket.ask("b").holder, bucket.reads) == (None, [])


def test_nothing_but_aws_ids_is_kept(bucket, tmp_path):
    password = {"mode": "managed", "type": "random_string", "name": "it"}
    password["instances"] = [{"attributes": {"id": "plainword"}}]
    keyed = {"mode": "managed", "type": "aws_ssm_parameter", "name": "it"}
    keyed["instances"] = [{"index_key": "keyword", "attributes": {"id": "p", "value": "valueword"}}]
    bucket.objects = {"s3://b/one": state("a", extra=[password, keyed])}
    assert bucket.ask("a").holder
    stored = b"".join(file.read_bytes() for file in tmp_path.glob("store.db*"))
    assert b"i-a" in stored
    assert not any(word in stored for word in (b"plainword", b"keyword", b"valueword"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "AccessDenied"), (b'{"encrypted_data": ""}', "encrypted"), (b'{"versi', "cut short")],
)
def test_a_state_that_cannot_be_read_is_named_each_time(bucket, content, cause):
    bucket.objects = {"s3://b/bad": content, "s3://b/good": state("a")}
    for _ in range(2):
        verdict = bucket.ask("a")
        (unsearched,) = verdict.unsearched
        assert verdict.holder and "s3://b/bad" in unsearched and cause in unsearched


def test_a_denied_list_keeps_what_was_found_and_says_so(bucket):
    bucket.objects = {"s3://b/one": state("a")}
    bucket.ask("a")
    bucket.problem = "AccessDenied"
    verdict = bucket.ask("a")
    assert verdict.holder and verdict.unsearched == ["s3://b (AccessDenied)"]


def test_a_search_stops_at_its_limit_and_the_next_goes_on(bucket, monkeypatch):
    monkeypatch.setattr(found_states, "MOST_READS", 2)
    bucket.objects = {"s3://b/denied": None, **{f"s3://b/{n}": state(n) for n in "abc"}}
    assert "3 states" in bucket.ask("c").unsearched[0]
    assert bucket.ask("c").holder


def test_an_old_copy_of_our_own_state_holds_nothing_but_a_split_one_does(bucket):
    ours = Claim("app", "aws_instance.it", "aws_instance", "i-a", None, ACCOUNT, REGION)
    save_claims(bucket.project, [Holdings({"app": Claims([ours], [], lineage="ours")})], now())
    bucket.objects = {
        "s3://b/copy": state("a", "removed", lineage="ours"),
        "s3://b/split": state("moved", lineage="ours"),
    }
    assert bucket.ask("removed").holder is None
    assert bucket.ask("moved").holder


@pytest.mark.parametrize(
    ("lock", "waits"),
    [
        (StateLock(), True),
        (StateLock(since=now() - timedelta(minutes=5)), True),
        (StateLock(is_for_a_plan=True), False),
        (StateLock(since=now() - timedelta(days=1)), False),
        (StateLock(since=now() + timedelta(days=1)), False),
    ],
)
def test_only_a_running_apply_makes_findings_wait(bucket, lock, waits):
    bucket.objects = {"s3://b/one": state("a")}
    bucket.locks = {"s3://b/one": lock}
    assert bool(bucket.ask("new").unread) is waits
