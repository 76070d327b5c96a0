from dataclasses import replace

from tests.support.bench import APPLY, DRY, guards
from tests.support.decisions import ID, project_with, resized, see
from trueup.model.secrets.known import KnownSecrets
from trueup.remedy.code import change
from trueup.sources.source import ProvenEdit


def test_an_adoption_whose_masked_value_has_changed_since_its_preview_is_stale(
    store, tmp_path, monkeypatch
):
    project = project_with(store, tmp_path)
    see(project, resized())
    monkeypatch.setattr(change.ownership, "against_any_write", lambda *_: [])
    file = tmp_path / "main.tf"
    file.write_text('name = "old"\n')

    def adopt(password, request):
        edits = {file: f'name = "{password}"\n'.encode()}
        edit = ProvenEdit(edits, secrets=KnownSecrets({password}))
        monkeypatch.setattr(change, "proven_edits", lambda *_: edit)
        return change.adopt(project, ID, request)

    previewed = adopt("first-hunter2", DRY).proposal
    outcome = adopt("second-hunter2", replace(APPLY, digest=previewed.digest))
    assert outcome.proposal.diff == previewed.diff
    assert (guards(outcome), "hunter2" in file.read_text()) == ({"stale"}, False)
    assert adopt("first-hunter2", DRY).proposal.digest == previewed.digest
