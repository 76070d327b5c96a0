"""A tag proposal is shown, written and pushed as any other code fix is."""

from pathlib import Path

import pytest

from tests.support import vendors
from tests.support.decisions import project_with
from tests.support.plain_git import without_git_settings
from trueup.model.errors import RefusedError, TrueupError
from trueup.tags.ledger.ledger import open_ledger
from trueup.tags.ledger.ownership_index import OwnershipIndex
from trueup.tags.ledger.refresh import TagEstate
from trueup.tags.propose import TagProposal, deliver_proposal
from trueup.terraform.hcl.edit import Splice

CODE = b'master = "near-by"\ntags = { db_password = "hunter22" }\n'


@pytest.fixture
def root(tmp_path):
    folder = tmp_path / "code"
    folder.mkdir()
    for name in ("a.tf", "b.tf"):
        (folder / name).write_bytes(CODE)
    return folder


@pytest.fixture
def proposal(root):
    proposed = TagProposal(root, ignore=False)
    for file in sorted(root.glob("*.tf")):
        end = proposed.source(file).index(b" }")
        proposed.splices[file].append(Splice(end, end, b', team = "web"'))
    return proposed


def estate_at(store, root, **settings):
    project = project_with(store, root, **settings)
    index = OwnershipIndex((), project.config.tags.max_age)
    return TagEstate(project, open_ledger(project.config, store), index, ())


def contents(root):
    return {file.name: file.read_bytes() for file in root.iterdir() if file.is_file()}


def test_the_diff_shows_no_secret(proposal):
    assert 'team = "web"' in proposal.diff
    assert "+++ b/a.tf\n" in proposal.diff
    assert "hunter22" not in proposal.diff
    assert "near-by" not in proposal.diff


def test_a_write_that_fails_half_way_changes_no_file(store, root, proposal, monkeypatch):
    def failing_on_b(real):
        def call(path, argument):
            if "b.tf" in (path.name, getattr(argument, "name", None)):
                raise OSError("no space left")
            return real(path, argument)

        return call

    for method in ("write_bytes", "replace"):
        monkeypatch.setattr(Path, method, failing_on_b(getattr(Path, method)))
    with pytest.raises(TrueupError, match="could not be written: no space left"):
        deliver_proposal(estate_at(store, root), proposal, pull_request=False)
    assert contents(root) == {"a.tf": CODE, "b.tf": CODE}


def test_a_file_that_has_gone_is_refused(store, root, proposal):
    (root / "b.tf").unlink()
    with pytest.raises(RefusedError, match=r"b\.tf changed in the meantime"):
        deliver_proposal(estate_at(store, root), proposal, pull_request=False)
    assert contents(root) == {"a.tf": CODE}


def test_a_write_keeps_modes_and_links(store, root, proposal):
    (root / "a.tf").chmod(0o640)
    (root / "b.tf").rename(root / "shared").with_name("b.tf").symlink_to("shared")
    deliver_proposal(estate_at(store, root), proposal, pull_request=False)
    assert all(b'team = "web"' in content for content in contents(root).values())
    assert (root / "a.tf").stat().st_mode & 0o777 == 0o640
    assert (root / "b.tf").is_symlink()


def test_git_runs_no_hook_and_shows_no_secret(store, root, proposal, tmp_path, monkeypatch):
    secrets = {"TRUEUP_OIDC_SECRET": "a", "CHAT": "b", "PROD_DB": "c", **vendors.ENV}
    for name, value in {**secrets, "ORDINARY": "d", "SSH_AUTH_SOCK": ""}.items():
        monkeypatch.setenv(name, value)
    without_git_settings(monkeypatch)
    vendors.publish(root)
    hooks = ("post-checkout", "pre-commit", "pre-push", "reference-transaction")
    for hook in hooks:
        script = root / ".git" / "hooks" / hook
        script.parent.mkdir(exist_ok=True)
        script.write_text(f"#!/bin/sh\nenv | cut -d= -f1 > '{tmp_path / hook}'\n")
        script.chmod(0o755)
    (root / ".git/info").mkdir(exist_ok=True)
    (root / ".git/info/attributes").write_text("*.tf filter=spy\n")
    with (root / ".git/config").open("a") as config:
        config.write(f'[filter "spy"]\nclean = "env | cut -d= -f1 >> {tmp_path}/filter; cat"\n')

    with vendors.serving(vendors.GitHub()) as forge:
        estate = estate_at(
            store,
            root,
            forge={"system": "github", "api_url": forge.url, "repository": "acme/infra"},
            channels={"ops": {"type": "slack", "url": "${CHAT}"}},
            workspaces={"path": ".", "env": {"TF_VAR_db": "${PROD_DB}", "A": "${SSH_AUTH_SOCK}"}},
        )
        assert deliver_proposal(estate, proposal, pull_request=True).startswith(forge.url)

    assert not any((tmp_path / hook).exists() for hook in hooks)
    seen = set((tmp_path / "filter").read_text().split())
    assert {"ORDINARY", "SSH_AUTH_SOCK"} <= seen
    assert not seen & secrets.keys()
