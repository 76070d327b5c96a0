from pathlib import Path

import pytest

from tests.support.estate import Estate
from trueup.model.drift.finding import Tool
from trueup.model.estate.workspace import Workspace
from trueup.terraform.engine.code_fingerprint import digest_of, fingerprint, sources_of


def workspace_in(tree):
    return Workspace("app", tree.root, tree.root / "app", Tool.TOFU)


def fingerprint_of(tree):
    return fingerprint(workspace_in(tree))


@pytest.mark.parametrize(
    ("expression", "file"),
    [
        ('file("../x")', "x"),
        ('file("${path.module}/../shared/a.json")', "shared/a.json"),
        ('templatefile("../shared/${var.name}.tpl", {})', "shared/a.tpl"),
        ('fileset("../shared", "**")', "shared/deep/a"),
        ('file(".hidden")', "app/.hidden"),
        ('file("${var.name}.json")', "app/a.json"),
        ("file(var.path)", "given/by/a/variable"),
        ('file("ROOT/elsewhere/a")', "elsewhere/a"),
    ],
)
def test_a_file_that_the_code_reads_is_watched(tmp_path, expression, file):
    tree = Estate(tmp_path)
    tree.write("app/main.tf", f"locals {{ a = {expression.replace('ROOT', str(tmp_path))} }}")
    tree.write("app/terraform.tfvars", 'path = "../given/by/a/variable"')
    tree.write(file, "old")
    before = fingerprint_of(tree).digest
    sources = sources_of(workspace_in(tree))
    tree.write("unrelated/notes", "")
    assert fingerprint_of(tree).digest == before
    assert all(digest_of(Path(source)) == digest for source, digest in sources.items())
    tree.write(file, "new")
    assert any(digest_of(Path(source)) != digest for source, digest in sources.items())
    assert fingerprint_of(tree).digest != before


def test_a_write_that_is_undone_still_shows(tmp_path):
    tree = Estate(tmp_path)
    file = tree.write("app/main.tf", "# old")
    before = fingerprint_of(tree)
    assert before.is_untouched()
    tree.write("app/next", "# old").replace(file)
    assert fingerprint_of(tree).digest == before.digest
    assert not before.is_untouched()
