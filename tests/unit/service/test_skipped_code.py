"""Code that discovery skips is shown by the service too."""

from tests.support.decisions import project_with
from tests.support.estate import Estate
from trueup.service.context import WorkerContext
from trueup.service.jobs import scheduler
from trueup.web.pages.estate.targets import target_statuses


def test_it_is_listed_until_it_is_gone(store, tmp_path):
    tree = Estate(tmp_path / "code")
    tree.write("app/main.tf", 'resource "terraform_data" "a" {}\n')
    marker = tree.write("cdk/cdktf.json", "{}")
    tree.write("azure/main.bicep", "")
    project = project_with(store, tree.root)

    def skipped():
        scheduler.refresh(WorkerContext(project))
        with store.read() as connection:
            every = target_statuses(connection, project.config)
        return {one.name: one.may_use_accounts for one in every if one.status == "skipped"}

    assert skipped() == {"azure/main.bicep": False, "cdk/cdktf.json": True}
    marker.unlink()
    assert list(skipped()) == ["azure/main.bicep"]
