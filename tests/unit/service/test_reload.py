"""When a changed trueup.yaml is taken in."""

import pytest

from trueup.model.errors import TrueupError
from trueup.project import open_project
from trueup.service.reload import BROKEN, ConfigWatcher
from trueup.store.service.health import bookmark


class Watched:
    def __init__(self, project, is_server=True):
        self.project, self.used = project, []
        self.file = project.config.file
        self.watcher = ConfigWatcher(project, "me", self.use, is_server)

    def use(self, changed):
        if changed.config.jobs == 13:
            raise TrueupError("a channel's variable is not set")
        self.used.append(changed.config.jobs)

    def look(self, times=2):
        for _ in range(times):
            self.watcher.look()
        with self.project.store.read() as connection:
            return (bookmark(connection, BROKEN) or {}).get("me")


@pytest.fixture
def watched(tmp_path):
    (tmp_path / "trueup.yaml").write_text("jobs: 1\n")
    with open_project(tmp_path) as project:
        yield Watched(project)


def test_a_file_is_used_once_it_has_settled_and_only_if_it_says_something_new(watched):
    watched.file.write_text("jobs: 1  # a comment\n")
    watched.look()
    watched.file.write_text("jobs: 2")
    watched.look(times=1)
    watched.file.write_text("jobs: 24\n")
    assert (watched.look(times=4), watched.used) == (None, [24])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("jobs: [", "trueup.yaml"),
        ("", "empty or gone"),
        (None, "empty or gone"),
        ("jobs: 13", "not set"),
    ],
)
def test_a_broken_emptied_or_refused_file_is_a_fault_until_it_is_mended(watched, text, said):
    watched.file.unlink()
    if text is not None:
        watched.file.write_text(text)
    assert said in watched.look()
    watched.file.write_text("jobs: 1\n")
    assert (watched.look(), watched.used) == (None, [])


def test_a_worker_follows_the_servers_verdict_or_goes_on_alone_after_a_while(watched, monkeypatch):
    worker = Watched(watched.project, is_server=False)
    worker.watcher._use = lambda changed: worker.used.append(changed.config.jobs)
    for jobs, used in ((13, []), (2, [2])):
        watched.file.write_text(f"jobs: {jobs}\n")
        worker.look(times=3)
        assert worker.used == []
        watched.look()
        worker.look()
        assert worker.used == used
    watched.file.write_text("jobs: 3\n")
    monkeypatch.setattr("trueup.service.reload._PATIENCE_SECONDS", 0)
    worker.look()
    assert worker.used == [2, 3]
