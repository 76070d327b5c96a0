"""Risk, noise, secrets and guards of Kubernetes objects, typed or in a `kubernetes_manifest`."""

from trueup.model.drift.assessment import Stake
from trueup.model.drift.finding import Category
from trueup.model.patterns import Attributes
from trueup.model.remedies.refusal import Guard
from trueup.providers.traits import (
    Becomes,
    Caution,
    Climbs,
    Leaves,
    ProviderTraits,
    Setting,
    Spelling,
    TypeTraits,
    Worse,
)

_MANIFEST = "kubernetes_manifest"
_ROLES = "kubernetes_*role kubernetes_*role_v1"
_SERVICES = f"kubernetes_service kubernetes_service_v1 {_MANIFEST}"
_NETWORK_POLICIES = "kubernetes_network_policy*"
_SECRETS = "kubernetes_secret*"
_SUBJECTS = "^subject.name ^object.subjects.name"
_ANYONE = "system:anonymous system:unauthenticated system:authenticated system:serviceaccounts"
_LAST_APPLIED = '*annotations["kubectl.kubernetes.io/last-applied-configuration"]'

_SETTINGS = (
    Setting(Stake.ANY_PRINCIPAL, Becomes(_ANYONE), _SUBJECTS),
    Setting(Stake.PRIVILEGE, Worse.MORE, f"{_SUBJECTS} role_ref.name service_account_name"),
    Setting(Stake.PRIVILEGE, Worse.MORE, "^rule.verbs ^rule.resources ^rule.api_groups", _ROLES),
    Setting(Stake.PRIVILEGE, Worse.MORE, "^object.rules.verbs ^object.rules.resources"),
    Setting(Stake.PRIVILEGE, Worse.WIDER, "^rule.resource_names", _ROLES),
    Setting(
        Stake.PRIVILEGE,
        Worse.ON,
        "security_context.privileged host_network host_pid host_ipc host_path",
    ),
    Setting(Stake.PRIVILEGE, Worse.MORE, "capabilities.add host_path.path"),
    Setting(
        Stake.PRIVILEGE,
        Worse.MORE,
        'annotations["eks.amazonaws.com/role-arn"] annotations["iam.gke.io/gcp-service-account"] '
        'annotations["azure.workload.identity/client-id"]',
    ),
    Setting(Stake.PRIVILEGE, Worse.OTHER, "^data.mapRoles ^data.mapUsers ^data.mapAccounts"),
    Setting(Stake.AUTHENTICATION, Worse.ON, "automount_service_account_token"),
    Setting(Stake.AUTHENTICATION, Worse.FEWER, 'annotations["*ingress.kubernetes.io/auth-*"]'),
    Setting(Stake.ANY_ADDRESS, Becomes("loadbalancer"), "spec.type", _SERVICES),
    Setting(Stake.ISOLATION, Climbs("clusterip nodeport loadbalancer"), "spec.type", _SERVICES),
    Setting(
        Stake.ANY_ADDRESS,
        Worse.ALLOWLIST,
        'load_balancer_source_ranges annotations["*ingress.kubernetes.io/*list-source-range"] '
        'annotations["alb.ingress.kubernetes.io/inbound-cidrs"]',
    ),
    Setting(Stake.ANY_ADDRESS, Worse.OFF, 'annotations["service.beta.kubernetes.io/*-internal"]'),
    Setting(Stake.ANY_ADDRESS, Becomes("internet-facing"), 'annotations["*kubernetes.io/*scheme"]'),
    Setting(Stake.ANY_ADDRESS, Leaves("internal"), 'annotations["*/load-balancer-type"]'),
    Setting(Stake.ANY_ADDRESS, Worse.SOURCES, "ingress.from.ip_block.cidr"),
    Setting(Stake.ANY_ADDRESS, Becomes("[*]"), "^spec.ingress.from", _NETWORK_POLICIES),
    Setting(Stake.ISOLATION, Worse.MORE, "from to ports", _NETWORK_POLICIES),
    Setting(Stake.ISOLATION, Worse.ON, "^spec.ingress ^spec.egress", _NETWORK_POLICIES),
    Setting(Stake.ISOLATION, Worse.FEWER, "spec.policy_types ip_block.except"),
    Setting(Stake.ISOLATION, Worse.MORE, "external_ips host_port egress.to.ip_block.cidr"),
    Setting(Stake.ENCRYPTION, Worse.OFF, "spec.tls"),
    Setting(Stake.ENCRYPTION, Worse.ON, "insecure_skip_tls_verify"),
    Setting(Stake.ENCRYPTION, Becomes("false"), 'annotations["*ingress.kubernetes.io/*redirect"]'),
    Setting(Stake.RECOVERY, Leaves("retain"), "*reclaim_policy"),
    Setting(Stake.SAFEGUARD, Worse.ON, "allow_privilege_escalation share_process_namespace"),
    Setting(Stake.SAFEGUARD, Worse.OFF, "run_as_non_root read_only_root_filesystem"),
    Setting(Stake.SAFEGUARD, Becomes("0"), "run_as_user"),
    Setting(Stake.SAFEGUARD, Worse.FEWER, "capabilities.drop"),
    Setting(Stake.SAFEGUARD, Leaves("runtimedefault localhost"), "seccomp_profile.type"),
    Setting(Stake.SAFEGUARD, Leaves("fail"), "failure_policy"),
    Setting(Stake.SAFEGUARD, Leaves("restricted"), 'labels["pod-security.kubernetes.io/enforce"]'),
    Setting(
        Stake.SAFEGUARD,
        Leaves("restricted baseline"),
        'labels["pod-security.kubernetes.io/enforce"]',
    ),
)

_PLATFORM_ANNOTATIONS = (
    "kubectl.kubernetes.io/restartedAt deployment.kubernetes.io/* kubernetes.io/change-cause "
    "*pv.kubernetes.io/* volume.*kubernetes.io/* autoscaling.alpha.kubernetes.io/* "
    "deprecated.daemonset.template.generation control-plane.alpha.kubernetes.io/leader "
    "cloud.google.com/neg cloud.google.com/neg-status ingress.kubernetes.io/backends "
    "ingress.kubernetes.io/*forwarding-rule ingress.kubernetes.io/*target-proxy "
    "ingress.kubernetes.io/url-map autopilot.gke.io/* field.cattle.io/* cattle.io/* "
    "lifecycle.cattle.io/* openshift.io/sa.scc.* metallb.*/ip-allocated-from-pool "
    "reloader.stakater.com/last-reloaded-from"
)

PROVIDER = ProviderTraits(
    "kubernetes",
    types={
        f"{_ROLES} kubernetes_*role_binding*": TypeTraits(Category.IDENTITY),
        _NETWORK_POLICIES: TypeTraits(Category.NETWORK, all_when_empty="from to ports"),
        "kubernetes_service kubernetes_service_v1 kubernetes_ingress* "
        "kubernetes_endpoint*": TypeTraits(Category.NETWORK),
        "kubernetes_horizontal_pod_autoscaler* kubernetes_resource_quota* "
        "kubernetes_limit_range*": TypeTraits(Category.CAPACITY),
        _SECRETS: TypeTraits(Category.ENCRYPTION, holds_data=True),
        "kubernetes_persistent_volume* kubernetes_namespace* kubernetes_stateful_set*": TypeTraits(
            holds_data=True
        ),
    },
    settings=_SETTINGS,
    protections={
        Stake.ISOLATION: _NETWORK_POLICIES,
        Stake.SAFEGUARD: "kubernetes_validating_* kubernetes_pod_disruption_budget*",
    },
    cosmetic=(
        Attributes("^metadata.labels ^object.metadata.labels metadata.annotations ^annotations"),
    ),
    platform_set=(
        Attributes(" ".join(f'*annotations["{key}"]' for key in _PLATFORM_ANNOTATIONS.split())),
        Attributes(f'{_LAST_APPLIED} labels["kubernetes.io/metadata.name"]'),
        Attributes(
            "^object.status ^object.metadata.resource_version ^object.metadata.generation "
            "^object.metadata.managed_fields ^object.metadata.finalizers client_config.ca_bundle"
        ),
        Attributes("^spec.volume_name", "kubernetes_persistent_volume_claim*"),
        Attributes("^spec.claim_ref", "kubernetes_persistent_volume*"),
    ),
    spellings={Spelling.QUANTITY: "limits.* requests.* hard.* capacity.* size_limit"},
    secrets=(
        Attributes(f"env.value http_header.value {_LAST_APPLIED}"),
        Attributes("^data ^binary_data", _SECRETS),
        Attributes("spec.values spec.values_content helm.values helm.parameters", _MANIFEST),
    ),
    cautions=(
        Caution(Guard.DOWNGRADE, "cannot shrink", "resources.requests.storage"),
        Caution(
            Guard.CAPACITY,
            "may have been raised to carry the load, and going back restarts the pods",
            "resources.limits.memory",
        ),
        Caution(
            Guard.EXCLUSIVE,
            "may hold the roles of nodes and people, who would be locked out of the cluster",
            "^data.mapRoles ^data.mapUsers",
        ),
    ),
)
