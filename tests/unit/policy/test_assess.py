from hypothesis import given
from hypothesis import strategies as st

from trueup.diff.compare import compare
from trueup.diff.spelling import normalise_spelling
from trueup.policy.assess import assess
from trueup.policy.edit import Edit

TYPES = st.sampled_from(
    [
        "aws_db_instance",
        "azurerm_network_security_group",
        "google_compute_firewall",
        "kubernetes_pod_v1",
        "other_thing",
    ]
)
NAMES = st.sampled_from(
    ["access", "allow", "ports", "source_ranges", "limits", "ip_rules", "backup_retention_period"]
)
LEAVES = st.sampled_from(
    [None, True, False, 0, 1.5, "", "*", "Deny", "::/0", "10.0.0.0/8", "1Gi", "{", '{"allow": [1]}']
)
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=8,
)
RESOURCES = st.dictionaries(NAMES, VALUES, max_size=3)


@given(TYPES, RESOURCES, RESOURCES)
def test_values_of_any_shape_are_assessed_and_no_change_is_neither_way(kind, declared, live):
    declared, live = normalise_spelling(kind, declared, live)
    for found in compare(declared, declared, live):
        edit = Edit(found.steps, found.declared, found.live, found.element, found.lists[0])
        assess(kind, live, edit)
        unchanged = assess(kind, live, Edit(found.steps, found.live, found.live))
        assert unchanged is None or unchanged.is_worse is None
