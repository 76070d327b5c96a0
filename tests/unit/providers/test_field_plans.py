"""Plans after public reports. Their right answers are model-labelled."""

import pytest

import trueup
from tests.support.secrets import in_the_work_folder

SEVERITIES = {
    "critical": (
        "azure-nsg-inline-edited azure-storage-default-allow azure-container-public "
        "azure-aks-api-open gcp-sql-world github-repo-public k8s-cluster-admin-anonymous "
        "second/okta-super-admin-added"
    ),
    "high": (
        "azure-https-only-off aws-deletion-protection-off github-protection-deleted "
        "azure-database-deleted azure-outbound-rule-unapplied no-address-in-drift"
    ),
    "medium": "stopped-instance",
    "low": "lambda-permission-account-id",
    None: (
        "azure-id-case k8s-restarted-at azure-vnet-mirrors-subnet gcp-sql-computed "
        "apigw-auto-deploy second/aws-rds-multi-az-failover second/aws-cloudfront-log-grant "
        "second/cloudflare-zone-dev-mode-counter"
    ),
}
WITH_SECRETS = (
    "azure-hidden-link-tag azure-sas-url cloudrun-env k8s-manifest-secret helm-metadata-copy "
    "helm-yaml-password-letters"
)


@pytest.fixture
def scan(samples, tmp_path):
    return lambda name: trueup.scan_plan(samples.with_name("field") / f"{name}.json", tmp_path)


@pytest.mark.parametrize(
    ("name", "severity"), [(name, s) for s, names in SEVERITIES.items() for name in names.split()]
)
def test_its_grade(scan, name, severity):
    assert [f["severity"] for f in scan(name)["findings"]] == ([severity] if severity else [])


@pytest.mark.parametrize("name", WITH_SECRETS.split())
def test_its_secret_is_in_no_output_or_store(scan, tmp_path, name):
    assert "SEKRET" not in str(scan(name)) + in_the_work_folder(tmp_path)
