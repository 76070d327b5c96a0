"""Edits to YAML and JSON files keep every byte that is not the value's."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from trueup.terraform.editing.deltas import Delta, Item, NewItem
from trueup.terraform.editing.document_edits import DocumentEditor
from trueup.terraform.editing.editor import SourceFile
from trueup.terraform.hcl import edit


def edited(text, path, old, new, name="config.yaml", variables=None):
    file = SourceFile(Path(name), text.encode(), "")
    drafts = DocumentEditor(file, variables).drafts(Delta(path, old, new))
    return edit.spliced(file.source, [drafts[0].splice]).decode() if drafts else None


RULE = {"cidrs": ["10.0.0.0/8"], "port": 22}
ADD = ("rules", NewItem())


@pytest.mark.parametrize(
    ("before", "path", "old", "new", "after"),
    [
        ("é: {a: no, b: no} # why\n", ("é", "b"), False, True, "é: {a: no, b: true} # why\n"),
        ("\ufeffa: 1\r\nb: '7'\r\n", ("b",), 7, 30, "\ufeffa: 1\r\nb: '30'\r\n"),
        ("a: &days 7\n", ("a",), 7, 30, "a: &days 30\n"),
        ("a: &days 7\nb: *days\n", ("b",), 7, 30, "a: &days 7\nb: 30\n"),
        ("a: x\n", ("a",), "x", "no", 'a: "no"\n'),
        ("a:\nb: 1\n", ("a",), None, "x", "a: x\nb: 1\n"),
        ("a: |\n  x\n\nb: 1\n", ("a",), "x\n", "y\n", 'a: "y\\n"\n\nb: 1\n'),
        ("a:\n  b: 1 # one\n# next\n", ("a", "c"), None, 2, "a:\n  b: 1 # one\n  c: 2\n# next\n"),
        ("a:\n  b: 1 # one\n  c: 2\n", ("a", "b"), 1, None, "a:\n  c: 2\n"),
        ("a:\n- x\n- y # why\nb: 1\n", ("a", Item("y")), "y", None, "a:\n- x\nb: 1\n"),
        ("a:\n- x\nb: 1\n", ("a", Item("x")), "x", None, "a:\n  []\nb: 1\n"),
        ("- a: 1\n  b: 2\n", (0, "a"), 1, None, "- b: 2\n"),
        ("a: [x, y]\n", ("a", Item("y")), "y", None, "a: [x]\n"),
        (
            "rules:\n  - {port: 1}\n",
            *(ADD, None, RULE),
            "rules:\n  - {port: 1}\n  - {port: 22, cidrs: [10.0.0.0/8]}\n",
        ),
        (
            "rules:\r\n- port: 1\r\n\r\nb: 1",
            *(ADD, None, RULE),
            "rules:\r\n- port: 1\r\n- port: 22\r\n  cidrs: [10.0.0.0/8]\r\n\r\nb: 1",
        ),
        ("rules: [\n  a # first\n]\n", ADD, None, "b", "rules: [\n  a, # first\n  b\n]\n"),
        ("a: 7\n", ("a",), 8, 30, None),
        ("a: [\n", ("a",), 8, 30, None),
    ],
)
def test_yaml_keeps_its_comments_and_layout(before, path, old, new, after):
    assert edited(before, path, old, new) == after


def test_json_stays_json_with_its_own_indent():
    before = '{\n\t"rules": [\n\t\t{\n\t\t\t"port": 1\n\t\t}\n\t]\n}\n'
    added = ',\n\t\t{\n\t\t\t"port": 22,\n\t\t\t"cidrs": ["10.0.0.0/8"]\n\t\t}\n\t]'
    assert edited(before, ADD, None, RULE, "a.json") == before.replace("\n\t]", added)


def test_a_template_keeps_its_variables_and_text_from_the_cloud_stays_text():
    before = '{"Resource": "arn:aws:s3:::${bucket}/*"}'
    path, new = ("Resource", NewItem()), "arn:aws:s3:::acme-logs/${aws:username}"
    assert edited(before, path, None, new, "a.tftpl", {"bucket": "acme-logs"}) == (
        '{"Resource": ["arn:aws:s3:::${bucket}/*", "arn:aws:s3:::${bucket}/$${aws:username}"]}'
    )


@given(st.text(), st.sampled_from(["a: x\n", "a: 'x'\n", "{a: x, b: 1}", '{"a": "x"}']))
def test_any_text_is_read_back_as_it_was_given(text, before):
    after = edited(before, ("a",), "x", text)
    is_json = before.startswith('{"') or not text.isprintable()
    read = YAML(typ="safe", pure=True).load(after)["a"]
    if is_json and read != text:  # ruamel does not join an escaped surrogate pair
        read = json.loads(json.dumps(read))
    assert read == text
