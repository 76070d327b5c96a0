"""A real API server, and the real Kubernetes and Helm providers."""

import base64
import os
from unittest import mock

import pytest

from tests.support import secrets
from tests.support.estate import Estate
from tests.support.kubernetes import TOKEN, run_cluster
from tests.support.provider_schemas import package
from trueup.demo import tools
from trueup.demo.lab import provider_mirror

CODE = """
resource "kubernetes_deployment_v1" "it" {
  for_each         = toset(["restarted", "scaled", "privileged", "configured"])
  wait_for_rollout = false
  metadata { name = each.key }
  spec {
    replicas = 2
    selector { match_labels = { app = each.key } }
    template {
      metadata { labels = { app = each.key } }
      spec {
        container {
          name  = "app"
          image = "app:1"
          resources { limits = { cpu = "1000m", memory = "1024Mi" } }
        }
      }
    }
  }
}
resource "kubernetes_cluster_role_binding_v1" "admins" {
  metadata { name = "admins" }
  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "ClusterRole"
    name      = "cluster-admin"
  }
  subject {
    kind = "Group"
    name = "ops"
  }
}
resource "kubernetes_role_v1" "reader" {
  metadata { name = "reader" }
  rule {
    api_groups = [""]
    resources  = ["pods"]
    verbs      = ["get"]
  }
}
resource "kubernetes_service_v1" "web" {
  metadata { name = "web" }
  spec {
    port { port = 80 }
  }
}
resource "kubernetes_network_policy_v1" "it" {
  for_each = toset(["deleted", "opened"])
  metadata { name = each.key }
  spec {
    pod_selector {}
    policy_types = ["Ingress"]
  }
}
resource "kubernetes_config_map_v1" "settings" {
  metadata { name = "settings" }
  data = { mode = "slow" }
}
resource "kubernetes_config_map_v1" "labelled" {
  metadata { name = "labelled" }
}
resource "kubernetes_manifest" "login" {
  manifest = {
    apiVersion = "v1"
    kind       = "Secret"
    metadata   = { name = "login", namespace = "default" }
    data       = { a = base64encode("PlantedInCode") }
  }
}
resource "helm_release" "it" {
  for_each = toset(["upgraded", "untouched"])
  name     = each.key
  chart    = "./chart"
  values   = ["licence: PlantedInValues"]
}
"""
TEMPLATE = """
apiVersion: v1
kind: ConfigMap
metadata: {name: "{{ .Release.Name }}"}
data: {licence: "{{ .Values.licence }}"}
"""
CORE = "/api/v1/namespaces/default"
DEPLOYMENTS = "/apis/apps/v1/namespaces/default/deployments"
POLICIES = "/apis/networking.k8s.io/v1/namespaces/default/networkpolicies"
RBAC = "/apis/rbac.authorization.k8s.io/v1"
BINDING = "kubernetes_cluster_role_binding_v1.admins"
SETTINGS = "kubernetes_config_map_v1.settings"
BY_HAND = base64.b64encode(b"PlantedByHand").decode()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with run_cluster(tmp_path_factory.mktemp("cluster")) as started:
        yield started


@pytest.fixture(scope="module")
def estate(cluster, tmp_path_factory):
    env = {k: v for k, v in os.environ.items() if not k.startswith(("KUBE", "HELM"))}
    env |= provider_mirror(package("kubernetes"), package("helm"))
    env["PATH"] = f"{tools.install(tools.OPENTOFU) / 'bin'}{os.pathsep}{env['PATH']}"
    with mock.patch.dict(os.environ, env, clear=True):
        estate = Estate(tmp_path_factory.mktemp("estate"))
        estate.write("app/main.tf", CODE)
        estate.write("app/kubernetes.tf", f'provider "kubernetes" {{{cluster.settings}}}')
        estate.write("app/helm.tf", f'provider "helm" {{\nkubernetes = {{{cluster.settings}}}\n}}')
        estate.write("app/chart/Chart.yaml", "{apiVersion: v2, name: chart, version: 1.0.0}")
        estate.write("app/chart/templates/map.yaml", TEMPLATE)
        estate.apply("app")
        yield estate


@pytest.fixture(scope="module")
def found(cluster, estate):
    """The findings by address, after one change to nearly every object."""
    untouched = estate.scan()
    assert (untouched["exit"], untouched["findings"]) == (0, [])

    def patch_pods(name, template):
        cluster.patch(f"{DEPLOYMENTS}/{name}", {"spec": {"template": template}})

    def patch_container(name, **fields):
        patch_pods(name, {"spec": {"containers": [{"name": "app", **fields}]}})

    restart = {"kubectl.kubernetes.io/restartedAt": "2026-01-01T00:00:00Z"}
    patch_pods("restarted", {"metadata": {"annotations": restart}})
    patch_container("privileged", securityContext={"privileged": True})
    patch_container("configured", env=[{"name": "PLAIN", "value": "PlantedInVariable"}])
    cluster.patch(f"{DEPLOYMENTS}/scaled", {"spec": {"replicas": 5}})
    subjects = [{"kind": "Group", "name": "ops"}, {"kind": "User", "name": "system:anonymous"}]
    cluster.patch(f"{RBAC}/clusterrolebindings/admins", {"subjects": subjects})
    everything = [{"apiGroups": [""], "resources": ["pods"], "verbs": ["*"]}]
    cluster.patch(f"{RBAC}/namespaces/default/roles/reader", {"rules": everything})
    cluster.patch(f"{CORE}/services/web", {"spec": {"type": "LoadBalancer"}})
    cluster.api.delete(f"{POLICIES}/deleted")
    cluster.patch(f"{POLICIES}/opened", {"spec": {"ingress": [{}]}})
    cluster.patch(f"{CORE}/configmaps/settings", {"data": {"mode": "fast"}})
    cluster.patch(f"{CORE}/configmaps/labelled", {"metadata": {"labels": {"team": "data"}}})
    cluster.patch(f"{CORE}/secrets/login", {"data": {"a": BY_HAND}})
    cluster.helm("upgrade", "upgraded", estate.root / "app/chart", "--set=licence=PlantedByHelm")
    return {finding["address"]: finding for finding in estate.scan()["findings"]}


def test_each_change_is_found_and_graded(found):
    assert {name: (f["kind"], f["category"], f["severity"]) for name, f in found.items()} == {
        BINDING: ("changed", "identity", "critical"),
        "kubernetes_role_v1.reader": ("changed", "identity", "critical"),
        'kubernetes_deployment_v1.it["privileged"]': ("changed", "identity", "critical"),
        "kubernetes_service_v1.web": ("changed", "network", "critical"),
        'kubernetes_network_policy_v1.it["opened"]': ("changed", "network", "critical"),
        'kubernetes_network_policy_v1.it["deleted"]': ("deleted", "network", "high"),
        'kubernetes_deployment_v1.it["scaled"]': ("changed", "capacity", "medium"),
        'kubernetes_deployment_v1.it["configured"]': ("changed", "other", "medium"),
        "kubernetes_manifest.login": ("changed", "other", "medium"),
        'helm_release.it["upgraded"]': ("changed", "other", "medium"),
        SETTINGS: ("changed", "other", "medium"),
        "kubernetes_config_map_v1.labelled": ("changed", "cosmetic", "low"),
    }


def test_its_state_alone_shows_the_same(cluster, estate, found, tmp_path):
    env = {"KUBE_HOST": cluster.url, "KUBE_TOKEN": TOKEN}
    env["KUBE_CLUSTER_CA_CERT_DATA"] = cluster.certificate.read_text()
    report = Estate(tmp_path).scan("--states", estate.root / "app", env=env)
    assert {f["address"]: (f["kind"], f["severity"]) for f in report["findings"]} == {
        address: (f["kind"], f["severity"]) for address, f in found.items()
    }
    everything = str(report) + secrets.in_the_work_folder(tmp_path)
    assert "Planted" not in everything
    assert BY_HAND not in everything


def test_no_secret_is_shown_or_stored(estate, found):
    everything = str(found) + secrets.in_the_work_folder(estate.root)
    assert "Planted" not in everything
    assert BY_HAND not in everything


def test_a_revert(cluster, estate, found):
    done = estate.trueup("revert", found[BINDING]["id"], "--apply", "--yes", "--reason", "test")
    assert done.returncode == 0, done.stdout + done.stderr
    subjects = cluster.get(f"{RBAC}/clusterrolebindings/admins")["subjects"]
    assert [subject["name"] for subject in subjects] == ["ops"]


def test_a_revert_that_cuts_capacity_is_refused(cluster, estate, found):
    scaled = found['kubernetes_deployment_v1.it["scaled"]']["id"]
    done = estate.trueup("revert", scaled, "--apply", "--yes", "--reason", "test")
    assert (done.returncode, "capacity" in done.stdout + done.stderr) == (3, True)
    assert cluster.get(f"{DEPLOYMENTS}/scaled")["spec"]["replicas"] == 5


def test_an_adoption(estate, found):
    done = estate.trueup("adopt", found[SETTINGS]["id"], "--apply", "--yes", "--reason", "test")
    assert "as resolved" in done.stdout, done.stdout + done.stderr
    assert (estate.root / "app/main.tf").read_text() == CODE.replace('"slow"', '"fast"')
