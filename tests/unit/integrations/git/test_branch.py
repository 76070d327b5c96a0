"""Pull requests against the demo's remote and forge, and what is said when one cannot open."""

import httpx
import pytest

from tests.support.vendors import git
from trueup.config.load import load_config
from trueup.demo import forge
from trueup.model.errors import TrueupError
from trueup.project import Project
from trueup.remedy.code.pull_request import open_pull_request


@pytest.fixture
def root(tmp_path, monkeypatch):
    for name, value in forge.SETTINGS.items():
        monkeypatch.setenv(name, value)
    folder = tmp_path / "estate"
    folder.mkdir()
    (folder / "main.tf").write_text("# before\n")
    return folder


def propose(root, store):
    project = Project(root, load_config(root), store)
    edits = {root / "main.tf": b"# after\n"}
    return open_pull_request(project, edits, "trueup/adopt", "Adopt <b>", "why", "lee")


def test_the_demos_pull_request_opens_once_and_merges(root, store):
    with forge.open_forge(root):
        opened = propose(root, store)
        assert opened.created and not propose(root, store).created
        page = httpx.get(opened.url).text
        assert "+# after" in page and "Adopt &lt;b&gt;" in page
        code = httpx.get(opened.url.replace("pull/1", "demo/estate/blob/main/main.tf")).text
        assert '<span id="L1"># before' in code
        assert "Merged" in httpx.post(opened.url).text
    assert (root / "main.tf").read_text() == "# after\n"


def test_a_failure_is_said_in_plain_words(root, store):
    with pytest.raises(TrueupError, match=r"^this code is in no git repository"):
        propose(root, store)
    with forge.open_forge(root):
        git(root, "remote", "set-url", "origin", str(root / "gone.git"))
        with pytest.raises(TrueupError, match="the remote origin could not be read") as raised:
            propose(root, store)
        assert "fatal" not in str(raised.value)
        git(root, "remote", "remove", "origin")
        with pytest.raises(TrueupError, match="has no remote origin"):
            propose(root, store)
