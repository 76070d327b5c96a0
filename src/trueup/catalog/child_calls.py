"""The IAM actions of trueup's own remedies. A revert by plan needs the provider's instead."""

# By family of children: what removing one takes, and putting it back.
CHILD_WRITES: dict[str, tuple[str, ...]] = {}
STACK_WRITES = (
    "cloudformation:CreateChangeSet",
    "cloudformation:DeleteChangeSet",
    "cloudformation:DescribeChangeSet",
    "cloudformation:DescribeStacks",
    "cloudformation:ExecuteChangeSet",
)
