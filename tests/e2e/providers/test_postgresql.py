"""A provider that has no table, against a real database."""

import json
import os
import uuid
import zipfile

import psycopg

from tests.support.estate import Estate
from trueup.demo import tools
from trueup.demo.lab import provider_mirror

PROVIDER = "terraform-provider-postgresql==1.26.0"
CODE = """
provider "postgresql" {
  host     = "127.0.0.1"
  port     = %(port)s
  username = "trueup"
  sslmode  = "disable"
}
resource "postgresql_role" "app" { name = "app_%(run)s" }
resource "postgresql_role" "pool" {
  name             = "pool_%(run)s"
  connection_limit = 5
}
resource "postgresql_role" "old_admin" {
  name      = "old_%(run)s"
  superuser = true
}
resource "postgresql_grant" "read" {
  database    = "%(database)s"
  role        = postgresql_role.pool.name
  object_type = "database"
  privileges  = ["CONNECT"]
}
"""
BY_HAND = """
ALTER ROLE app_%(run)s SUPERUSER;
ALTER ROLE old_%(run)s NOSUPERUSER;
ALTER ROLE pool_%(run)s CONNECTION LIMIT 9;
GRANT CREATE ON DATABASE %(database)s TO pool_%(run)s;
"""


def test_changes_are_found_guessed_at_and_fixed(
    postgres_server, postgres_url, tmp_path, monkeypatch
):
    monkeypatch.setenv("PATH", str(tools.install(tools.OPENTOFU) / "bin"), prepend=os.pathsep)
    for name, value in provider_mirror(PROVIDER).items():
        monkeypatch.setenv(name, value)
    database = postgres_url.rpartition("/")[2]
    names = {"port": postgres_server.port, "database": database, "run": uuid.uuid4().hex}
    estate = Estate(tmp_path)
    code = estate.write("db/main.tf", CODE % names)
    estate.apply("db", "-parallelism=1")
    assert estate.scan()["findings"] == []

    with psycopg.connect(postgres_url) as connection:
        connection.execute(BY_HAND % names)
    found = {f["address"].partition(".")[2]: f for f in estate.scan()["findings"]}
    assert {name: finding["severity"] for name, finding in found.items()} == {
        "app": "critical",
        "read": "critical",
        "pool": "medium",
        "old_admin": "medium",
    }
    assert all(finding["rule"].endswith("(a guess)") for finding in found.values())

    agreed = ("--apply", "--yes", "--reason", "test")
    reverted = estate.trueup("revert", found["app"]["id"], *agreed)
    assert reverted.returncode == 0, reverted.stdout + reverted.stderr
    with psycopg.connect(postgres_url) as connection:
        query = "SELECT rolsuper FROM pg_roles WHERE rolname = %s"
        assert connection.execute(query, [f"app_{names['run']}"]).fetchone() == (False,)
    adopted = estate.trueup("adopt", found["pool"]["id"], *agreed)
    assert "as resolved" in adopted.stdout, adopted.stdout + adopted.stderr
    assert "connection_limit = 9" in code.read_text()


def test_a_state_is_read_where_the_environment_configures_its_provider(
    postgres_server, postgres_url, tmp_path, monkeypatch
):
    monkeypatch.setenv("PATH", str(tools.install(tools.OPENTOFU) / "bin"), prepend=os.pathsep)
    (program,) = tools.install(PROVIDER).glob("plugins/*/*/*/*/*/terraform-provider-*")
    # Only an engine can install from a mirror of archives, as from a registry.
    package = f"terraform-provider-postgresql_1.26.0_{program.parent.name}.zip"
    archive = tmp_path / "mirror/registry.opentofu.org/cyrilgdn/postgresql" / package
    archive.parent.mkdir(parents=True)
    with zipfile.ZipFile(archive, "w") as packed:
        packed.write(program, program.name)
    estate = Estate(tmp_path / "empty")
    mirror = f'provider_installation {{\n filesystem_mirror {{ path = "{tmp_path}/mirror" }}\n}}\n'
    env = {"TF_CLI_CONFIG_FILE": str(estate.write("tfrc", mirror))}
    env |= {"TRUEUP_CACHE": str(tmp_path / "cache")}
    name = f"app_{uuid.uuid4().hex}"
    with psycopg.connect(postgres_url) as connection:
        connection.execute(f"CREATE ROLE {name} SUPERUSER")

    def write_state(role):
        attributes = {"id": role, "name": role, "superuser": False}
        resource = {
            "mode": "managed",
            "type": "postgresql_role",
            "name": "app",
            "provider": 'provider["registry.terraform.io/cyrilgdn/postgresql"]',
            "instances": [{"schema_version": 0, "attributes": attributes}],
        }
        estate.write("db.tfstate", json.dumps({"version": 4, "resources": [resource]}))

    write_state(name)
    unset = estate.scan("--states", "db.tfstate", env=env)
    assert (unset["exit"], unset["findings"]) == (1, [])
    assert "does not configure cyrilgdn/postgresql" in unset["coverage"][0]["reason"]
    assert not (tmp_path / "cache/providers").exists()

    env |= {"PGHOST": "127.0.0.1", "PGPORT": str(postgres_server.port), "PGUSER": "trueup"}
    env |= {"PGSSLMODE": "disable"}
    (finding,) = estate.scan("--states", "db.tfstate", env=env)["findings"]
    assert (finding["summary"], finding["severity"]) == ("superuser: false → true", "critical")

    write_state("in_another_database")
    elsewhere = estate.scan("--states", "db.tfstate", env=env)
    assert [found["id"] for found in elsewhere["findings"]] == [finding["id"]]
    assert "may lead somewhere else" in elsewhere["coverage"][0]["reason"]
