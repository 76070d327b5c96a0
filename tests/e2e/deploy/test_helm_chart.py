"""The chart on a real API server. That has no nodes, so the test starts each pod's command."""

import json
import subprocess
from functools import partial
from pathlib import Path

import httpx
import psycopg
import pytest
from ruamel.yaml import YAML

from tests.support.estate import Estate
from tests.support.kubernetes import HELM, run_cluster
from tests.support.service import Fleet, eventually
from tests.support.vendors import git
from trueup.demo import tools
from trueup.demo.lab import free_port

CHART = Path(__file__).parents[3] / "deploy/helm/trueup"
REQUIRED = {"image": {"repository": "registry.example.com/trueup"}, "database": {"secret": "db"}}
KINDS = ("server", "scans", "remedies")


def rendered(tmp_path, values):
    file = tmp_path / "values.json"
    file.write_text(json.dumps(values))
    command = [tools.install(HELM) / "bin/helm", "template", "drift", CHART, "--values", file]
    return subprocess.run(command, env={"HOME": str(tmp_path)}, capture_output=True, text=True)


def as_mounted(folder, data):
    """As the kubelet lays out a ConfigMap, with the mount point below it."""
    (folder / "..1").mkdir(parents=True)
    (folder / "..data").symlink_to("..1")
    for name, text in data.items():
        (folder / "..1" / name).write_text(text)
        (folder / name).symlink_to(f"..data/{name}")
    (folder / ".trueup").mkdir()
    return folder


def test_it_installs_and_its_commands_make_a_working_fleet(lab, postgres_url, tmp_path):
    code = Estate(tmp_path / "infra")
    state = f'terraform {{\n backend "local" {{ path = "{tmp_path}/state" }}\n}}\n'
    code.write("app/main.tf", state + 'resource "terraform_data" "a" {}\n')
    code.apply("app")
    for arguments in (["init"], ["add", "app/main.tf"], ["commit", "-m", "Start"]):
        git(code.root, *arguments)
    config = f"repositories: [{{url: {code.root}}}]\ninventory: {{enabled: false}}\n# {{{{ a }}}}\n"
    values = REQUIRED | {
        "config": config + "attribution: {enabled: false}\njobs: 2\n",
        "env": {"AWS_REGION": "eu-west-1"},
        "scans": {
            "serviceAccount": {"annotations": {"role": "reader"}},
            "nodeSelector": {"a": "b"},
        },
        "remedies": {"secrets": ["forge"]},
        "ingress": {"enabled": True, "host": "drift.example.com", "tlsSecret": "tls"},
    }
    (tmp_path / "values.json").write_text(json.dumps(values))
    (tmp_path / "cluster").mkdir()
    with run_cluster(tmp_path / "cluster") as cluster:
        restricted = {"pod-security.kubernetes.io/enforce": "restricted"}
        namespace = {"metadata": {"name": "drift", "labels": restricted}}
        cluster.api.post("/api/v1/namespaces", json=namespace).raise_for_status()
        cluster.helm("install", "trueup", CHART, "-n", "drift", "-f", tmp_path / "values.json")
        data = cluster.get("/api/v1/namespaces/drift/configmaps/trueup")["data"]
        pods = {
            kind: cluster.get(f"/apis/apps/v1/namespaces/drift/deployments/trueup-{kind}")["spec"][
                "template"
            ]
            for kind in KINDS
        }
        for kind, pod in pods.items():  # admitted only if it is restricted, and its account exists
            made = {"metadata": {"name": kind}, "spec": pod["spec"]}
            answer = cluster.api.post("/api/v1/namespaces/drift/pods", json=made)
            assert answer.status_code == 201, answer.text
        selector = cluster.get("/api/v1/namespaces/drift/services/trueup")["spec"]["selector"]
    assert data == {"trueup.yaml": values["config"]}
    assert [k for k, p in pods.items() if selector.items() <= p["metadata"]["labels"].items()] == [
        "server"
    ]
    assert len({pod["spec"]["serviceAccountName"] for pod in pods.values()}) == 3

    containers = {kind: pod["spec"]["containers"][0] for kind, pod in pods.items()}
    assert [kind for kind in KINDS if "envFrom" in containers[kind]] == ["remedies"]
    here = {"0.0.0.0": "127.0.0.1", "8080": str(free_port())}
    with Fleet(None, tmp_path, {}) as fleet:
        for kind, container in containers.items():
            fleet.root = as_mounted(tmp_path / kind, data)
            fleet.env = {
                given["name"]: given.get("value", postgres_url) for given in container["env"]
            }
            fleet.start(*(here.get(word, word) for word in container["args"]))
            if kind == "server":
                url = f"http://127.0.0.1:{here['8080']}{container['readinessProbe']['httpGet']['path']}"
                eventually(lambda: fleet.logged("started"), 120)
                assert httpx.get(url, trust_env=False, timeout=60).is_success
                eventually(partial(answer_of, postgres_url, scaling_query(tmp_path)), 60)
        for kind in ("scans", "remedies"):
            probe = containers[kind]["livenessProbe"]["exec"]["command"]
            assert subprocess.run(
                probe, cwd=tmp_path / "server/..1", stderr=subprocess.DEVNULL
            ).returncode
            eventually(lambda k=kind, p=probe: not subprocess.call(p, cwd=tmp_path / k), 120)
        with psycopg.connect(postgres_url, autocommit=True) as store:
            checked = "SELECT name FROM targets WHERE status = 'checked'"
            eventually(lambda: ("infra/app",) in store.execute(checked).fetchall(), 120)
        for process in fleet.processes:
            process.terminate()
        assert [process.wait(60) for process in fleet.processes] == [0, 0, 0]
    for kind in KINDS:
        assert len(list((tmp_path / kind).iterdir())) == 4  # it wrote only below `.trueup`


def scaling_query(tmp_path):
    """What KEDA asks the database."""
    done = rendered(tmp_path, REQUIRED | {"config": "{}", "autoscaling": {"enabled": True}})
    objects = {(o["kind"], o["metadata"]["name"]): o for o in YAML().load_all(done.stdout)}
    scaled = objects["ScaledObject", "drift-trueup-scans"]["spec"]
    assert "replicas" not in objects["Deployment", scaled["scaleTargetRef"]["name"]]["spec"]
    return scaled["triggers"][0]["metadata"]["query"]


def answer_of(url, query):
    with psycopg.connect(url) as store:
        return store.execute(query).fetchone()[0]


@pytest.mark.parametrize(
    ("values", "said"),
    [
        (REQUIRED, "--set-file config=trueup.yaml"),
        (REQUIRED | {"config": "{}", "database": {}}, "set database.secret"),
        (REQUIRED | {"config": "{}", "scans": {"replica": 3}}, "replica"),
        (REQUIRED | {"config": "{}", "env": {"ACCOUNT": 111122223333}}, "want string"),
    ],
)
def test_bad_values_are_named(tmp_path, values, said):
    done = rendered(tmp_path, values)
    assert done.returncode
    assert said in done.stderr
