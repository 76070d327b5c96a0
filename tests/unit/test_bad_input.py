"""Odd files and folders give a clear error or the right answer, and never a traceback."""

import json
import os
from pathlib import Path

import pytest

from tests.support.plans import drifted, opened_port, plan, policy, resource
from trueup.config.load import load_config
from trueup.model.errors import TrueupError
from trueup.project import open_project
from trueup.sources.workspaces.drift import attributes
from trueup.terraform import hcl
from trueup.terraform.discovery.workspaces import discover

LATIN = os.fsdecode(b"caf\xe9")
ROOT_MODULE = 'terraform {\n  backend "local" {}\n}\n'


def root_module(folder, more=""):
    folder.mkdir()
    (folder / "main.tf").write_text(ROOT_MODULE + more)


def discovered(folder):
    with open_project(folder) as project:
        found = discover(project)
    return [w.target for w in found.workspaces], {c.target: c.reason for c in found.failed}


@pytest.mark.parametrize(
    "arguments",
    [
        ("scan", "loop"),
        ("scan", "--plan", "loop"),
        ("init", "loop"),
        ("graph", "loop"),
        ("findings", "--path", "loop"),
        ("tags", "backfill", "loop", "--set", "a=b"),
        ("guardrails", "scp", "loop"),
    ],
    ids=" ".join,
)
def test_a_path_that_is_a_loop_of_links(command, tmp_path, arguments):
    (tmp_path / "loop").symlink_to("loop")
    code, _, err = command(*arguments)
    assert code == 1
    assert "loop" in err


def test_loops_in_the_tree_hide_no_workspace(tmp_path):
    root_module(tmp_path / "app", 'module "m" { source = "./loop" }')
    for name in ("app/loop", "app/loop.tf", "listed"):
        (tmp_path / name).symlink_to(Path(name).name)
    (tmp_path / "app/up").symlink_to("..")
    (tmp_path / "trueup.yaml").write_text("workspaces: [{path: listed}]")
    targets, failed = discovered(tmp_path)
    assert (targets, list(failed)) == (["app"], ["listed"])


def test_a_config_that_is_a_broken_link_is_not_taken_for_no_config(tmp_path):
    (tmp_path / "trueup.yaml").symlink_to("trueup.yaml")
    with pytest.raises(TrueupError, match="symbolic links"):
        load_config(tmp_path)


def test_a_folder_whose_name_is_not_utf_8_fails_alone(tmp_path):
    root_module(tmp_path / "app")
    root_module(tmp_path / LATIN)
    targets, failed = discovered(tmp_path)
    assert targets == ["app"]
    assert "not UTF-8" in failed["caf\\udce9"]


def test_such_a_name_as_an_argument_or_as_the_current_folder(command, tmp_path, monkeypatch):
    root_module(tmp_path / LATIN)
    assert "not UTF-8" in command("scan", LATIN)[2]
    monkeypatch.chdir(tmp_path / LATIN)
    assert "not UTF-8" in command("scan")[2]


@pytest.mark.parametrize("odd", ["\ud800", "\udfff", "\x00"], ids=ascii)
def test_half_a_character_anywhere_in_a_plan(command, tmp_path, odd):
    was = {"id": f"a{odd}", "note": "a", "tags": {}, "policy": policy({"Action": "a"})}
    now = was | {"note": odd, "tags": {odd: odd}, "policy": policy({"Action": odd, "Sid": odd})}
    document = plan(drifted(f'aws_thing.a["{odd}"]', was, now), opened_port())
    (tmp_path / "plan.json").write_text(json.dumps(document))
    for name in ("table", "markdown", "sarif", "html", "csv", "json"):
        code, out, _ = command("scan", "--plan", "plan.json", "--format", name)
        assert code == 2
    assert [command("show", f["id"])[0] for f in json.loads(out)["findings"]] == [0, 0]


def test_whole_characters_and_backslashes_stay_as_they_are(findings_in):
    text = "\U0001f600 \\ud800 \\\U0001f600"
    (found,) = findings_in(drifted("aws_thing.a", {"note": "a"}, {"note": text}))
    assert found["changes"][0]["live"] == text


@pytest.mark.parametrize("version", ["1.0", "1.1", "1.2", "1.3"])
def test_any_version_of_yaml_1(tmp_path, version):
    (tmp_path / "trueup.yaml").write_text(f"%YAML {version}\n---\nproduction: no\n")
    assert load_config(tmp_path).production == ("no",)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("%YAML 2.0\n---\n{}", "not valid YAML"),
        ('production: "\\ud800"', "half a character"),
        ('production: "\\UFFFFFFFF"', "not valid YAML"),
        ("rules:\n" + "  - {severity: low}\n" * 250_000, "limit of 1 MB"),
        ("".join(f"key{n}: 1\n" for n in range(500)), "unknown key"),
    ],
    ids=lambda value: value[:20],
)
def test_a_config_that_cannot_be_read(tmp_path, text, words):
    (tmp_path / "trueup.yaml").write_text(text)
    with pytest.raises(TrueupError, match=words):
        load_config(tmp_path)


@pytest.mark.parametrize(("text", "value"), [("1e3", 1000), ("2E+2", 200), ("-5e-1", -0.5)])
def test_a_number_with_an_exponent_is_hcl(text, value):
    source = f'# {"é" * 5000}\nsize = {text}\nimage = "ami-1e3"\n'.encode()
    size, image = hcl.parse(source, Path("main.tf")).attributes.values()
    assert (size.text, hcl.literal(size.node), hcl.literal(image.node)) == (text, value, "ami-1e3")


def test_work_grows_in_step_with_the_unknown_values(tmp_path, monkeypatch, findings_in):
    calls = []
    real = attributes.has_unknown
    monkeypatch.setattr(attributes, "has_unknown", lambda value: calls.append(1) or real(value))
    live = {f"a{n}": "x" for n in range(300)}
    pending = resource("a_thing.a", live, declared={}, after_unknown=dict.fromkeys(live, True))
    assert len(findings_in(pending, configuration={})) == 1
    assert len(calls) < 5 * len(live)


def test_a_config_that_was_pasted_with_spaces_that_do_not_break(tmp_path):
    (tmp_path / "trueup.yaml").write_text("production:\u00a0\n\u00a0\u00a0-\u00a0live\u00a0\n")
    assert load_config(tmp_path).production == ("live",)
