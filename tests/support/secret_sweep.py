"""Plant a different canary in each string attribute of some types, and drive each way out.

`schemas` maps each type to its block, as `providers schema -json` gives it. A canary that the
attribute's mark or name gives away is planted bare. Any other is wrapped in the next of `CARRIERS`.
"""

import hashlib
import json
import logging
import os
import re
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from unittest import mock

from tests.support import secrets, vendors
from tests.support.plans import drifted, plan, resource
from tests.support.service import open_inbox
from trueup.cli.app import run
from trueup.diff.mask import evidence_in, masked
from trueup.diff.secrets import is_secret_path
from trueup.model.clock import now
from trueup.model.drift.finding import Child, Finding, Kind, Risk, Tool
from trueup.model.drift.scan import Coverage, CoverageStatus
from trueup.project import open_project
from trueup.remedy.code.patch import Patch
from trueup.scan.record import record
from trueup.service import logs
from trueup.sources.children.candidates import attached_to
from trueup.sources.observation import Observation
from trueup.store.drift import findings
from trueup.terraform.editing.editor import UnsafeEditError
from trueup.terraform.plan.document import read_plan
from trueup.triage import tickets

CANARY = re.compile(r"Kx[a-z]{5}q")
_DEEPEST = 4
# AWS knows a resource or a child by these, so the store keeps them as they are.
_NAMES_OF_THINGS = ("id", "region", "managed_policy_arns", "inline_policy.name")
_COPIED = "deploy with {} today"
# `{}` is the canary, and `{random}` makes it long and random.
CARRIERS = (
    "redis-server --requirepass {}",
    "https://events.pagerduty.example/integration/{}{random}/enqueue",
    "postgres://app:{}@db.example.test/main",
    _COPIED,
    "glrt-{}{random}",
    "agent --site {}{random}",
    "DB_PASSWORD={}",
    '{{"name": "api_token", "value": "{}"}}',
)


def canary(number):
    """One plain word, which nothing but its place or its company gives away."""
    return "Kx" + "".join(chr(97 + number // 26**place % 26) for place in range(5)) + "q"


class Planter:
    def __init__(self):
        self.planted = set()
        self.copied = []  # each is also the marked value of another resource
        self._numbers = count()

    def values(self, kind, block, steps=()):
        """A value for each string that code can set, and its sensitive marks."""
        values, marks = {}, {}
        for name, attribute in block.get("attributes", {}).items():
            is_settable = attribute.get("optional") or attribute.get("required")
            if (
                is_settable
                and name != "tags_all"
                and ".".join((*steps, name)) not in _NAMES_OF_THINGS
            ):
                is_marked = attribute.get("sensitive", False)
                if value := self._value(kind, (*steps, name), attribute.get("type"), is_marked):
                    values[name] = value
                    marks[name] = is_marked
            elif steps and name == "name":
                values[name] = "plain"
        for name, nested in block.get("block_types", {}).items() if len(steps) < _DEEPEST else ():
            if name != "timeouts":
                inner, inner_marks = self.values(kind, nested["block"], (*steps, name))
                if inner:
                    values[name] = [inner]
                    marks[name] = [inner_marks]
        return values, marks

    def _value(self, kind, steps, shape, is_marked):
        if shape == "string":
            return self._text(kind, steps, is_marked)
        if shape in (["list", "string"], ["set", "string"]):
            return [self._text(kind, steps, is_marked)]
        if shape == ["map", "string"]:
            return {"note": self._text(kind, (*steps, "note"), is_marked)}
        return None

    def _text(self, kind, steps, is_marked):
        number = next(self._numbers)
        word = canary(number)
        self.planted.add(word)
        if is_marked or is_secret_path(kind, steps):
            return word
        carrier = CARRIERS[number % len(CARRIERS)]
        if carrier == _COPIED:
            self.copied.append(word)
        return carrier.format(word, random=hashlib.sha256(word.encode()).hexdigest()[:28])


@dataclass
class Swept:
    planted: set
    evidence: Counter
    written: dict = field(default_factory=dict)  # all that came out, by the way that it took

    def leaks(self):
        found = {way: set(CANARY.findall(text)) for way, text in self.written.items()}
        return {way: words for way, words in found.items() if words}


def sweep(root, schemas, families):
    """`families` gives the resource type of each family's children. `root` is an empty folder."""
    planter = Planter()
    resources = []
    for kind, block in schemas.items():
        live, marks = planter.values(kind, block)
        resources.append(
            drifted(f"{kind}.it", {"id": kind}, live | {"id": kind}, before_sensitive=marks)
        )
    children = {name: planter.values(kind, schemas[kind]) for name, kind in families.items()}
    held = {"texts": planter.copied}
    resources.append(resource("a_vault.it", held, before_sensitive={"texts": True}))
    document = plan(*resources)
    (root / "plan.json").write_text(json.dumps(document))

    read = read_plan(document)
    swept = Swept(planter.planted, Counter())
    for one in read.resources:
        if one.type != "a_vault":
            swept.evidence.update(evidence_in(one.live, one.type, one.marks, read.secrets))
    for name, (values, marks) in children.items():
        swept.evidence.update(evidence_in(values, families[name], [marks], read.secrets))
    with open_inbox() as inbox, vendors.serving(vendors.Jira()) as jira:
        config = {
            "channels": {"all": {"type": "webhook", "url": inbox.url, "secret": "k" * 32}},
            "rules": [{"channel": "all", "severity": "critical"}],
            "tickets": {"system": "jira", "url": jira.url, "project": "OPS"},
        }
        (root / "trueup.yaml").write_text(json.dumps(config))
        with mock.patch.dict(os.environ, vendors.ENV):
            _drive(root, swept.written, children, families, read.secrets)
        assert inbox.taken
        assert jira.items
        swept.written |= {"notices": str(inbox.taken), "tickets": str(jira.items)}
    swept.written["store"] = secrets.in_the_work_folder(root)
    swept.written["baseline file"] = (root / "trueup.baseline.json").read_text()
    return swept


def _drive(root, written, children, families, known):
    said = partial(_said, root)
    with open_project(root) as project:
        attached = [_attached(n, families[n], *planted, known) for n, planted in children.items()]
        coverage = Coverage("children", CoverageStatus.CHECKED)
        observation = Observation(coverage, Tool.TOFU, attached, secrets=known)
        record(project, [observation], attached, (), now(), "sweep")
    written["scan"] = said(
        "scan", root, "--plan", root / "plan.json", "--explain", "--full", "--notify"
    )
    written["gate"] = said("gate", root / "plan.json", "--path", root)
    written["reports"], report = secrets.in_every_format(said, "findings", "--path", root)
    ids = [finding["id"] for finding in report["findings"]]
    written["show"] = "".join(said("show", name, "--path", root) for name in ids)
    with open_project(root) as project:
        written["pages and API"] = secrets.on_the_dashboard(project, ids)
        with project.store.read() as connection:
            found = findings.unresolved(connection)
        for finding in found:
            tickets.open_ticket(project, finding, "lee")
    decide = ("--path", root, "--yes", "--reason", "sweep")
    written["decisions"] = said("exception", "add", "--kind", "attached", "--until", "1d", *decide)
    written["decisions"] += said("baseline", "accept", *decide)
    written["decisions"] += said("exception", "list", "--path", root)
    written["audit"] = said("audit", "export", "--path", root)
    # These two have no resource to go by, so they can only know a secret by its own look.
    plain = [c.format(canary(n), random="0a1b2c3d4e5f" * 2) for n, c in enumerate(CARRIERS)]
    written["logs"] = "".join(_logged(text) for text in plain if not text.startswith("deploy"))
    written["code"] = "".join(_as_code(root, t) for t in plain if not t.startswith(("deploy", "{")))


def _attached(family, kind, values, marks, known):
    about = Finding("", Kind.ATTACHED, "children", f"a_parent.{family}", kind, "")
    label = " ".join(text for text in values.values() if isinstance(text, str))
    child = Child(f"like_{family}", "parent", "key", "child", values, label, risk=Risk.MINOR)
    mask = partial(masked, resource_type=kind, marks=[{"child": marks}], secrets=known)
    made = attached_to(about, child, mask, "")
    name = hashlib.sha256(family.encode()).hexdigest()[:12]
    return replace(about, id=name, summary=made.summary, changes=(made.change,), child=made.child)


def _said(root, *arguments):
    with (root / "said.txt").open("w+") as out, redirect_stdout(out), redirect_stderr(out):
        code = run([str(argument) for argument in arguments])
        out.seek(0)
        text = out.read()
    assert code != 1, text[-2000:]
    return text


def _logged(text):
    entry = {"msg": text, "facts": {"job": text}, "levelname": "ERROR"}
    return logs._AsJson().format(logging.makeLogRecord(entry))


def _as_code(root, text):
    """What an edit that sets this value would put into a file, and so into a pull request."""
    try:
        patch = Patch.against_disk(root, {root / "main.tf": f'a = "{text}"\n'.encode()})
    except UnsafeEditError as refusal:
        return str(refusal)
    return str(patch.edits)
