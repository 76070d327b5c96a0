"""An example of each command, for its help and for the reference."""

from collections.abc import Sequence

_QUEUE = "https://sqs.eu-west-1.amazonaws.com/111122223333/tags"

# By command: the arguments of each example.
EXAMPLES: dict[str, tuple[str, ...]] = {
    "scan": ("infra/", "--quick --fail-on high --format sarif"),
    "findings": ("--severity high --owner payments",),
    "show": ("a1b2c3d4",),
    "gate": ("plan.json --workspace network --comment-on 42",),
    "graph": ("--format mermaid",),
    "import check": ("aws_s3_bucket.logs --workspace storage",),
    "config-rules": ("--format json",),
    "triage": ("--owner payments",),
    "triage list": ("--severity high",),
    "triage assign": ("a1b2c3d4 payments", "--to payments --workspace billing"),
    "triage acknowledge": ('a1b2c3d4 --reason "the fix is in review"',),
    "triage unacknowledge": ("a1b2c3d4",),
    "triage sign-off": ('a1b2c3d4 --reason "that range is our vendor"',),
    "triage ticket": ("a1b2c3d4",),
    "revert": ("a1b2c3d4", 'a1b2c3d4 --apply --reason "left open after an incident"'),
    "adopt": ("a1b2c3d4 --apply --pr", "--type aws_s3_bucket --workspace storage"),
    "exempt": ('a1b2c3d4 --apply --reason "the autoscaler owns this"',),
    "undo": ('a1b2c3d4 --apply --reason "the vendor still needs it"',),
    "exception add": ('a1b2c3d4 --until 3d --reason "load test"',),
    "exception declare": (
        "aws_instance.web --workspace app --attribute instance_type --until 1d --reason sale",
    ),
    "exception list": ("",),
    "exception end": ('e5f6a7b8 --reason "the test is over"',),
    "baseline accept": ('--reason "here before trueup" --max-severity medium',),
    "baseline list": ("--kind unmanaged",),
    "baseline remove": ('a1b2c3d4 --reason "we will fix this now"',),
    "baseline prune": ("",),
    "baseline export": ("",),
    "approvals": ("",),
    "approvals approve": ('c9d0e1f2 --reason "checked with the team"',),
    "approvals reject": ('c9d0e1f2 --reason "wait for the release"',),
    "heal": ("--apply",),
    "incidents": ("",),
    "incidents open": ('INC-204 --reason "checkout is down"',),
    "incidents log": ('INC-204 aws_security_group.api --reason "opened for the vendor"',),
    "incidents remove": ('INC-204 aws_security_group.api --reason "the wrong group"',),
    "incidents close": ("INC-204",),
    "lock": ("",),
    "lock acquire": ("--workspace app --ttl 2h",),
    "lock renew": ("d3e4f5a6 --ttl 1h",),
    "lock release": ("d3e4f5a6",),
    "lock run": ("--workspace app -- tofu apply",),
    "pause": ('--reason "release freeze"',),
    "resume": ("",),
    "audit": ("--since 7d",),
    "audit export": ("--format csv",),
    "audit verify": ("trail.jsonl",),
    "tags check": ("--format csv",),
    "tags backfill": ("--set cost_center=42", "--from tags.csv --apply"),
    "tags propose": ("--set cost_center=42 --apply --pr",),
    "tags manifest": ("infra/",),
    "tags import": ("manifest.json",),
    "tags worker": (f"--queue {_QUEUE} --once",),
    "tags redrive": (f"--queue {_QUEUE} --apply",),
    "tags quarantine": ("",),
    "tags release": ('arn:aws:s3:::acme-logs --reason "the other tool is off"',),
    "tags lock": ("--workspace app --ttl 1h",),
    "tags unlock": ("d3e4f5a6",),
    "tags audit": ("",),
    "report": ("--since 90d --format html",),
    "recovery": ("--offline",),
    "guardrails scp": ("--pipeline-role deploy --break-glass-role emergency --out policies",),
    "guardrails iam": ("--format terraform",),
    "guardrails roles": ("--trust arn:aws:iam::111122223333:role/trueup --out roles",),
    "guardrails azure": ("--principal 00000000-0000-0000-0000-000000000001",),
    "serve": ("--port 8080",),
    "worker": ("--work scans",),
    "canary": ("--apply",),
    "token": ("",),
    "token create": ("deploys --role operator --until 90d",),
    "token revoke": ("b7c8d9e0",),
    "demo": ("--keep",),
    "init": ("infra/",),
    "doctor": ("infra/",),
    "forget": ("old/network",),
    "schema": ("",),
    "completion": ("bash",),
}
_ALIASES = {"ack": "acknowledge", "unack": "unacknowledge"}


def examples_of(command: str) -> list[str]:
    """Whole command lines. A command that only groups others has the first of theirs."""
    name = next((name for name in EXAMPLES if f"{name} ".startswith(f"{command} ")), None)
    return [f"trueup {name} {rest}".rstrip() for rest in EXAMPLES.get(name or "", ())]


def help_epilogue(arguments: Sequence[str]) -> str:
    """For the command that these arguments name."""
    words = [_ALIASES.get(word, word) for word in arguments if not word.startswith("-")]
    lines = examples_of(" ".join(words[:2])) or examples_of(words[0] if words else "scan")
    return "\n".join(["Example:", "", "```", *lines, "```"]) if lines else ""
