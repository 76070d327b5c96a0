"""The first edit that is drafted for code in a downloaded module. Plans judge it elsewhere."""

import difflib
import json

import pytest

from trueup.model.drift.finding import Tool
from trueup.model.estate.workspace import Workspace
from trueup.terraform.editing.adoption import Adoption
from trueup.terraform.editing.editor import CodeEditor, SharedCode, UnsafeEditError
from trueup.terraform.editing.references import References
from trueup.terraform.plan.changes import planned
from trueup.terraform.plan.document import Plan, PlannedResource

MODULE = """
variable "size" { default = 1 }
variable "env" { default = {} }
variable "rules" { default = [] }
variable "prefixed" { default = false }
variable "statements" { default = [] }
resource "aws_lambda_function" "named" {
  count = var.prefixed ? 0 : 1
  size  = var.size
}
resource "aws_lambda_function" "this" {
  size   = coalesce(var.size, 1)
  policy = data.aws_iam_policy_document.this.json
  dynamic "environment" {
    for_each = length(var.env) > 0 ? [true] : []
    content { variables = var.env }
  }
}
resource "rule" "this" { count = length(var.rules) }
data "aws_iam_policy_document" "this" {
  dynamic "statement" {
    for_each = var.statements
    content { actions = statement.value.actions }
  }
}
"""
THIS = "module.m.aws_lambda_function.this"


def updated(address, declared, live):
    kind = address.split(".")[-2]
    return PlannedResource(address, kind, "", declared, live, declared, actions=("update",))


def first_edit(folder, arguments, resource, *others, tfvars=""):
    """The lines that it adds."""
    module = folder / ".terraform/modules/m"
    module.mkdir(parents=True)
    (module / "main.tf").write_text(MODULE)
    (folder / "main.tf").write_text(f'variable "v" {{}}\nmodule "m" {{\n{arguments}\n}}\n')
    (folder / "terraform.tfvars").write_text(tfvars)
    workspace = Workspace(".", folder, folder, Tool.TOFU)
    editor = CodeEditor(workspace, {"": folder, "m": module}, SharedCode([]))
    plan = Plan([resource, *others], {})
    adoption = Adoption(editor, plan, resource, [change for _, change in planned(plan, resource)])
    for delta in adoption.deltas:
        draft = adoption.drafts(delta)[0]
        editor.splice(draft.file, draft.node, draft.splice)
    ((path, content),) = editor.edits().items()
    lines = difflib.ndiff(path.read_text().splitlines(), content.decode().splitlines())
    return [line[2:] for line in lines if line.startswith("+ ")]


def environment(**variables):
    return {"environment": [{"variables": variables}]}


def policy(*actions):
    return {"policy": json.dumps({"Statement": [{"Effect": "Allow", "Action": list(actions)}]})}


@pytest.mark.parametrize(
    ("arguments", "declared", "live", "added"),
    [
        ("size = 2", {"size": 2}, {"size": 3}, "size = 3"),
        ("env = {}", {"size": 1}, {"size": 3}, "size = 3"),
        (
            'env = { LOG_LEVEL = "info", KEY = var.v }',
            environment(LOG_LEVEL="info", KEY="hunter2"),
            environment(LOG_LEVEL="debug", KEY="hunter2"),
            'env = { LOG_LEVEL = "debug", KEY = var.v }',
        ),
        (
            'statements = [{ actions = ["get"] }]',
            policy("get"),
            policy("get", "put"),
            'statements = [{ actions = ["get", "put"] }]',
        ),
    ],
)
def test_a_value_goes_to_the_argument_that_gives_it(tmp_path, arguments, declared, live, added):
    assert first_edit(tmp_path, arguments, updated(THIS, declared, live)) == [added]


def test_one_of_twin_resources_is_followed_like_any_other(tmp_path):
    twin = updated("module.m.aws_lambda_function.named[0]", {"size": 2}, {"size": 3})
    assert first_edit(tmp_path, "size = 2", twin) == ["size = 3"]


def test_one_entry_of_a_for_each_map_is_edited_in_its_variable_file(tmp_path):
    one, other = (THIS.replace(".m.", f'.m["{key}"].') for key in "ab")
    resources = updated(one, {"size": 2}, {"size": 3}), updated(other, {"size": 2}, {"size": 2})
    arguments = "for_each = var.v\nsize = each.value.size"
    tfvars = "v = {\na = { size = 2 }\nb = { size = 2 }\n}\n"
    assert first_edit(tmp_path, arguments, *resources, tfvars=tfvars) == ["a = { size = 3 }"]


def test_a_deletion_takes_its_element_out_of_the_list(tmp_path):
    gone = PlannedResource("module.m.rule.this[1]", "rule", declared={}, actions=("create",))
    kept = updated("module.m.rule.this[0]", {}, {"id": "a"})
    assert first_edit(tmp_path, 'rules = ["a", "b"]', gone, kept) == ['rules = ["a"]']


@pytest.mark.parametrize(
    ("name", "value"), [("DB_PASSWORD", "plain"), ("LOG_LEVEL", "x9!kQ2-zz81"), ("WHO", "word")]
)
def test_a_masked_value_that_may_be_a_secret_stays_out_of_code(tmp_path, name, value):
    resource = updated(THIS, environment(**{name: "old"}), environment(**{name: value}))
    with pytest.raises(UnsafeEditError, match="stays out of code") as refusal:
        first_edit(tmp_path, f'env = {{ {name} = "old" }}', resource)
    assert value not in str(refusal.value)


def test_new_code_gets_references_for_ids_and_for_names_whose_kind_is_plain(tmp_path):
    values = {
        "aws_vpc.main": {"id": "vpc-0123456789"},
        "module.fn.aws_iam_role.this[0]": {"id": "api", "arn": "arn:aws:iam::1:role/api"},
    }
    plan = Plan([updated(address, held, held) for address, held in values.items()], {})
    outputs = {"fn": {"name": "api", "role_name": "api"}}
    code = 'resource "a" "b" {\n vpc_id = %s\n role = %s\n note = "api"\n tags = { a = "%s" }\n}'
    literal = code % ('"vpc-0123456789"', '"api"', "vpc-0123456789")
    referring = References(plan, outputs).put_in(tmp_path / "a.tf", literal.encode())
    assert referring.decode() == code % ("aws_vpc.main.id", "module.fn.role_name", "vpc-0123456789")


@pytest.mark.parametrize(
    ("key", "outputs", "written"),
    [
        ('"a"', {"a": {"vpc_id": "vpc-0123456789"}}, 'module.m["a"].vpc_id'),
        ("0", [{"vpc_id": "vpc-0123456789"}], "module.m[0].vpc_id"),
        ('"a"', {}, '"vpc-0123456789"'),
        ("0", [], '"vpc-0123456789"'),
        ("0", None, '"vpc-0123456789"'),
    ],
)
def test_an_id_stays_literal_if_its_module_instance_has_no_outputs(tmp_path, key, outputs, written):
    held = {"id": "vpc-0123456789"}
    plan = Plan([updated(f"module.m[{key}].aws_vpc.this", held, held)], {})
    code = 'resource "a" "b" {\n vpc_id = %s\n}'
    literal = (code % '"vpc-0123456789"').encode()
    referring = References(plan, {"m": outputs}).put_in(tmp_path / "a.tf", literal)
    assert referring.decode() == code % written
