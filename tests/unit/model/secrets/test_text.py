import base64
import json
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.secrets import TEXTS
from trueup.model.drift.scan import Coverage, CoverageStatus
from trueup.model.errors import TrueupError
from trueup.model.secrets import shapes
from trueup.model.secrets.known import KnownSecrets
from trueup.model.secrets.text import holds_credential, holds_named_secret, mask_id, mask_text

ODD = 'p@ss "w<or>d" é/9'


@pytest.mark.parametrize("template", TEXTS)
def test_a_secret_in_any_syntax_is_masked(template):
    text = template.replace("§", "Planted")
    masked = mask_text(text)
    assert holds_credential(text) or holds_named_secret(text)
    assert "Planted" not in masked
    assert mask_text(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "ExpiredToken: The security token included in the request is expired",
        "failed to refresh cached credentials: no EC2 IMDS role found",
        "getting credentials: exec: executable aws not found",
        "reading arn:aws:secretsmanager:eu-west-1:111122223333:secret:db-AbCdEf failed",
        "aws_secretsmanager_secret.db: gone",
        "no workspace is named secrets:prod",
        "https://example.test:8443/a?mail=a@example.test",
        "postgresql://app:***@db/main",
        "manage_master_user_password = true",
        "Basic authentication is off",
        "use --token-file to give one",
    ],
)
def test_a_message_with_no_secret_stays_whole(text):
    assert mask_text(text) == text


def test_only_the_secret_goes():
    assert mask_text("host=db;Password=x1;port=5") == "host=db;Password=(sensitive);port=5"


@pytest.mark.parametrize(
    "spelling",
    [ODD, json.dumps(ODD), quote(ODD, safe=""), base64.b64encode(ODD.encode()).decode()],
)
def test_a_known_secret_is_masked_in_each_spelling(spelling):
    assert mask_text(f"bad {spelling}", [ODD]).replace('"', "").rstrip("=") == "bad (sensitive)"


@pytest.mark.parametrize("whole", ['{"engine": "postgres", "a": "%s"}', "engine: postgres\na: %s"])
def test_so_is_a_part_of_a_secret_document(whole):
    assert mask_text("postgres said x9-y8-z7", [whole % "x9-y8-z7"]) == "postgres said (sensitive)"


@given(st.lists(st.text("abc", min_size=4, max_size=8), max_size=5), st.text("abc ", max_size=40))
def test_no_known_secret_is_left_however_they_overlap(secrets, text):
    assert not any(secret in mask_text(text, secrets) for secret in secrets)


def test_masked_ids_still_differ():
    known = KnownSecrets(["first-9", "second-9"])
    first, second = (mask_id(f"db/{secret}", known) for secret in sorted(known))
    assert first != second
    assert "-9" not in first + second
    assert mask_id(first, known) == first


def test_errors_and_coverage_mask_their_own_text():
    said = "dial postgres://app:Planted@db failed"
    assert "Planted" not in str(TrueupError(said)) + str(Coverage("a", CoverageStatus.FAILED, said))


@given(st.from_regex(shapes._MADE_UP_BY_EC2, fullmatch=True))
def test_the_names_that_are_spared_the_search_would_pass_it(name):
    assert list(shapes.credentials(f"{name} ")) == []


def test_a_token_beside_an_ec2_id_is_still_masked():
    token = "glpat-" + "0a1b2c3d4e" * 2
    arn = "arn:aws:ec2:eu-west-1:123456789012"
    for name in (token, f"vpc-0a1b2c3d/{token}", f"{arn}:key-pair/{token}"):
        assert token not in mask_id(name)
