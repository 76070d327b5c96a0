from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trueup.model.drift.finding import Tool
from trueup.model.estate.workspace import Workspace
from trueup.sources.workspaces.edits.exempt_value import add_ignores
from trueup.terraform import hcl
from trueup.terraform.editing.blocks import BlockTracer
from trueup.terraform.editing.deltas import deltas
from trueup.terraform.editing.editor import CodeEditor, SharedCode, UnsafeEditError
from trueup.terraform.editing.scope import Instance
from trueup.terraform.hcl import edit
from trueup.terraform.plan.changes import ignore_entry

AWKWARD = ["${", "%{", "$${", "$", "%", "{", "}", '"', "\\", "\n", "\r", "\t", "#", "<<E", "é", "a"]
texts = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=3), max_size=6).map("".join)
surroundings = st.lists(
    st.sampled_from(
        [
            '  # size = "in a comment" é',
            '  /* size = "x"\n  } */',
            '  script = <<-EOT\n    size = "${var.x}" }\n  EOT',
            "",
            '\tother   =   "spaced" // trailing',
            '  inner {\n    size = "nested"\n  }',
        ]
    ),
    unique=True,
)


def block_of(source):
    return hcl.parse(source, Path("main.tf")).named("resource")[0]


@given(surroundings, st.integers(0, 6), st.sampled_from(["\n", "\r\n"]), texts)
def test_an_edit_keeps_every_other_byte_and_writes_a_literal(lines, at, end, value):
    head = "\n".join(['resource "a" "b" {', *lines[:at], "  size = "]).replace("\n", end).encode()
    tail = "\n".join([" # kept", *lines[at:], "}"]).replace("\n", end).encode()
    source = head + b'"old"' + tail
    splice = edit.set_attribute(source, block_of(source), "size", edit.render(value))
    edited = edit.spliced(source, [splice])
    assert edited.startswith(head) and edited.endswith(tail)
    node = block_of(edited).body.attributes["size"].node
    assert hcl.unwrapped(node).type == "string_lit"
    assert b"\n" not in node.text
    if b"\\U" not in node.text and b"\\u0024" not in node.text and b"\\u0025" not in node.text:
        assert hcl.literal(node) == value  # the rest is read back by a real engine, end to end


@given(surroundings, st.sampled_from(["\n", "\r\n"]), st.dictionaries(texts, texts, max_size=3))
def test_an_addition_only_inserts_and_follows_the_files_line_ends(lines, end, tags):
    source = "\n".join(['resource "a" "b" {', *lines, "}", ""]).replace("\n", end).encode()
    splice = edit.set_attribute(source, block_of(source), "tags", edit.render(tags))
    assert splice.start == splice.end
    edited = edit.spliced(source, [splice])
    assert len(edit.members(block_of(edited).body.attributes["tags"].node)) == len(tags)
    assert edited.count(b"\n") == edited.count(end.encode())


def sources_for(folder, files, modules=None):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text.encode())
    folders = {"": folder} | {key: folder / name for key, name in (modules or {}).items()}
    return CodeEditor(Workspace(".", folder, folder, Tool.TOFU), folders, SharedCode([]))


def rewritten(folder, files, old, new, address="a.b", modules=None):
    sources = sources_for(folder, files, modules)
    for delta in deltas(old, new):
        draft, *_ = BlockTracer(sources, address, Instance.among(address, [])).drafts(delta)
        sources.splice(draft.file, draft.node, draft.splice)
    edits = sources.edits()
    for path, content in edits.items():
        if path.suffix != ".yaml":
            hcl.parse(content, path)
    return {path.relative_to(folder).as_posix(): text.decode() for path, text in edits.items()}


def resource(body):
    return f'resource "a" "b" {{\n{body}\n}}\n'


SSH, WEB = {"port": 22, "cidrs": ["10.0.0.0/8"]}, {"port": 443, "cidrs": ["0.0.0.0/0"]}
SSH_BLOCK = '  x {\n    port  = 22 # ssh\n    cidrs = ["10.0.0.0/8"]\n  }'
WEB_BLOCK = '  x {\n    port  = 443\n    cidrs = ["0.0.0.0/0"]\n  }'


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        ("  x = 1 # why", 1, 2, "  x = 2 # why"),
        ("  x = 1\n  y = 2", 1, None, "  y = 2"),
        ("  y = 2 # c", None, False, "  y = 2 # c"),
        ("  y = 2 # c", True, False, "  y = 2 # c\n  x = false"),
        ('  x = { A = "1" }', {"A": "1"}, {"A": "1", "b c": ""}, '  x = { A = "1", "b c" = "" }'),
        ('  x = { A = "1", B = v }', {"A": "1", "B": "2"}, {"B": "2"}, "  x = { B = v }"),
        ("  x = {}", {}, {"A": "1"}, '  x = {\n    A = "1"\n  }'),
        ('  x = [\n    "a" # c\n  ]', ["a"], ["a", "b"], '  x = [\n    "a", # c\n    "b",\n  ]'),
        ('  x = ["b", "a", v]', ["a", "b", "c"], ["b", "c"], '  x = ["b", v]'),
        ('  x = merge(v, { A = "1" })', {"A": "1"}, {"A": "2"}, '  x = merge(v, { A = "2" })'),
        (
            '  x = jsonencode({ S = [{ Do = ["get"], On = v }] })',
            '{"S": [{"Do": ["get"], "On": "arn"}]}',
            '{"S": [{"Do": ["get", "put"], "On": "arn"}]}',
            '  x = jsonencode({ S = [{ Do = ["get", "put"], On = v }] })',
        ),
        ("  x = <<E\nold\nE", "old\n", "new\nlines\n", "  x = <<E\nnew\nlines\nE"),
        ("  x = <<E\nold\nE", "old\n", "${x}\nE\n", '  x = "$${x}\\nE\\n"'),
        (SSH_BLOCK, [SSH], [WEB, SSH], f"{SSH_BLOCK}\n\n{WEB_BLOCK}"),
        (f"{WEB_BLOCK}\n{SSH_BLOCK}", [SSH, WEB], [SSH], SSH_BLOCK),
        (SSH_BLOCK, [SSH], [SSH | {"port": 2222}], SSH_BLOCK.replace("22", "2222")),
    ],
)
def test_only_what_differs_is_rewritten(tmp_path, before, old, new, after):
    edits = rewritten(tmp_path, {"main.tf": resource(before)}, {"x": old}, {"x": new})
    assert edits == ({} if before == after else {"main.tf": resource(after)})


def test_a_block_on_one_line_is_opened_up(tmp_path):
    files = {"main.tf": 'resource "a" "b" { y = 1 }'}
    edits = rewritten(tmp_path, files, {"x": None}, {"x": 2})
    assert edits == {"main.tf": 'resource "a" "b" {\n  y = 1\n  x = 2\n}'}


VARIABLE = 'variable "v" {\n  default = 0\n}\n'
USES_IT = resource("  x = var.v") + VARIABLE
CALL = 'module "m" {{\n  source = "./m"\n{}}}\n'


def test_a_value_is_followed_to_the_variable_file_that_wins(tmp_path):
    files = {"main.tf": USES_IT, "terraform.tfvars": "v = 5\n", "z.auto.tfvars": "v = 1 # c\r\n"}
    assert rewritten(tmp_path, files, {"x": 1}, {"x": 2}) == {"z.auto.tfvars": "v = 2 # c\r\n"}


def test_a_file_whose_name_holds_a_variable_is_found(tmp_path):
    code = 'variable "env" {}\n' + resource('  x = yamldecode(file("${var.env}.yaml")).x')
    files = {"main.tf": code, "terraform.tfvars": 'env = "b"', "a.yaml": "x: 1", "b.yaml": "x: 1"}
    assert rewritten(tmp_path, files, {"x": 1}, {"x": 2}) == {"b.yaml": "x: 2"}


def test_a_value_is_followed_through_a_shared_module_to_a_local(tmp_path):
    root = CALL.format("  v = local.l.size\n") + "locals {\n  l = { size = 1 }\n}\n"
    files = {"main.tf": root, "m/main.tf": USES_IT}
    edits = rewritten(tmp_path, files, {"x": 1}, {"x": 2}, "module.m.a.b", {"m": "m", "n": "m"})
    assert edits == {"main.tf": root.replace("size = 1", "size = 2")}


def test_a_modules_default_is_overridden_in_its_call(tmp_path):
    files = {"main.tf": CALL.format(""), "m/main.tf": USES_IT}
    edits = rewritten(tmp_path, files, {"x": 0}, {"x": 2}, "module.m.a.b", {"m": "m"})
    assert edits == {"main.tf": CALL.format("  v = 2\n")}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"main.tf": resource("  x = max(1, 0)")}, r"main.tf:2: .* expression, max\(...\)"),
        ({"main.tf": resource('  x = "hunter2-${var.v}"')}, "expression, a template;"),
        ({"main.tf": USES_IT.replace("default = 0", "sensitive = true")}, "var.v is sensitive"),
        ({"main.tf": USES_IT.replace("default = 0", "")}, "set outside the code"),
        ({"main.tf": resource('  x = jsondecode(file("no.json"))')}, "which file this reads"),
        (
            {"main.tf": resource(""), "override.tf": resource("  x = 1")},
            "override.tf:1: this overr",
        ),
    ],
)
def test_an_unsafe_edit_says_where_and_why(tmp_path, files, message):
    with pytest.raises(UnsafeEditError, match=message):
        rewritten(tmp_path, files, {"x": 1}, {"x": 2})


def test_a_literal_in_a_shared_module_is_not_edited(tmp_path):
    files = {"main.tf": CALL.format(""), "m/main.tf": resource("  x = 1")}
    with pytest.raises(UnsafeEditError, match=r"m/main\.tf:2: this module is shared"):
        rewritten(tmp_path, files, {"x": 1}, {"x": 2}, "module.m.a.b", {"m": "m", "n": "m"})


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("  y = 1", "  y = 1\n\n  lifecycle {\n    # a } b\n    ignore_changes = [x]\n  }"),
        (
            "  lifecycle { prevent_destroy = true }",
            "  lifecycle {\n    prevent_destroy = true\n    # a } b\n    ignore_changes = [x]\n  }",
        ),
        (
            "  lifecycle {\n    ignore_changes = [y]\n  }",
            "  lifecycle {\n    # x: a } b\n    ignore_changes = [y, x]\n  }",
        ),
    ],
)
def test_an_exemption_joins_what_is_there_and_its_comment_stays_one_line(tmp_path, before, after):
    sources = sources_for(tmp_path, {"main.tf": resource(before)})
    add_ignores(sources, "a.b", ["x"], "a\n} b")
    assert sources.edits() == {tmp_path / "main.tf": resource(after).encode()}


@pytest.mark.parametrize(
    ("steps", "entry"),
    [
        (("tags", "a.${b}"), 'tags["a.$${b}"]'),
        (("one", 0, "size"), "one[0].size"),
        (("many", 1, "size"), "many"),
        (("policy", "Statement"), "policy"),
    ],
)
def test_an_ignore_entry_is_as_precise_as_the_value_allows(steps, entry):
    values = {"tags": None, "one": [{"size": 1}], "many": [{}, {}], "policy": "{}"}
    assert ignore_entry(values, steps) == entry
