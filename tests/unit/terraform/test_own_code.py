import pytest

from trueup.integrations.private_folder import private_folder
from trueup.model.drift.finding import Tool
from trueup.terraform.hcl.own_code import read_code

RESOURCE = 'resource "a" "b" {\n  size = 1\n}\n'


def call(name, source):
    return f'module "{name}" {{\n  source = "{source}"\n}}\n'


@pytest.mark.parametrize(
    ("address", "place"),
    [
        ("a.b", "main.tf:2"),
        ("module.own.a.b", "own/main.tf:2"),
        ("module.theirs.a.b", "main.tf:7"),
        ("module.theirs.module.part.a.b", "main.tf:7"),
        ("module.own.module.queue.a.b", "own/main.tf:4"),
    ],
)
def test_a_downloaded_block_is_placed_at_the_last_call_that_the_user_wrote(
    tmp_path, address, place
):
    folders = {
        "": (".", call("own", "./own") + call("theirs", "acme/theirs/aws")),
        "own": ("own", call("queue", "acme/queue/aws")),
        "own.queue": (".terraform/modules/own.queue", ""),
        "theirs": (".terraform/modules/theirs", call("part", "./part")),
        "theirs.part": (".terraform/modules/theirs/part", ""),
    }
    for folder, calls in folders.values():
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        (tmp_path / folder / "main.tf").write_text(RESOURCE + calls)
    modules = {key: tmp_path / folder for key, (folder, _) in folders.items()}
    block = read_code(modules, Tool.TOFU, tmp_path)[address]
    assert str(block.location(tmp_path, "size")) == place


def test_a_module_that_terragrunt_fetched_is_placed_at_its_unit(tmp_path):
    (tmp_path / "terragrunt.hcl").write_text("")
    with private_folder() as private:
        prepared = private.path / "units"
        prepared.mkdir()
        (prepared / "main.tf").write_text(RESOURCE)
        block = read_code({"": prepared}, Tool.TOFU, tmp_path)["a.b"]
    assert str(block.location(tmp_path, "size")) == "terragrunt.hcl:1"
