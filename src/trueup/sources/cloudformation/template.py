"""Read a stack's processed template, and work out the values in it.

`read_template` parses the body. A `Resolver` then evaluates the template's functions as
CloudFormation did when it deployed the stack. Whatever it cannot know becomes `UNRESOLVED`.
"""

import base64
import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from trueup.aws.children.keys import translated_children
from trueup.aws.rows.children import UNRESOLVED
from trueup.diff.normalise import as_list, scalar_text
from trueup.model.drift.finding import Child
from trueup.model.errors import TrueupError
from trueup.sources.properties import as_attributes

Template = dict[str, Any]

_MOST_NODES = 1_000_000
_SAME_AS_REF = re.compile(
    r"\.(Api|FileSystem|Group|NetworkAcl|PrefixList|RestApi|RouteTable|UserPool|)Id$"
    r"|\.(Alias|Listener|LoadBalancer|TargetGroup|Topic)Arn$|\.QueueUrl$"
)
_HIDDEN_PARAMETER = "****"  # what DescribeStacks gives for a NoEcho parameter


class UnresolvedError(TrueupError):
    """A value depends on something that only CloudFormation can work out."""


def read_template(body: Any) -> Template:
    template = read_yaml(body) if isinstance(body, str) else body
    if not isinstance(template, dict) or not isinstance(template.get("Resources"), dict):
        raise TrueupError("its template could not be read")
    return template


def read_yaml(text: str) -> Any:
    """Scalars stay text, and `!Ref` and the like take the long form. None if it is not YAML."""
    try:
        node = YAML(typ="safe").compose(text)
        return node and _plain(node, iter(range(_MOST_NODES)))
    except (YAMLError, RecursionError):
        return None


def _plain(node: Node, budget: Iterator[int]) -> Any:
    if next(budget, None) is None:
        raise TrueupError(f"its template has over {_MOST_NODES} values")
    tag = str(node.tag)
    value: Any = None if tag.endswith(":null") else node.value
    if isinstance(node, MappingNode):
        value = {str(key.value): _plain(inner, budget) for key, inner in node.value}
        for merged in as_list(value.pop("<<", None)):
            value = merged | value if isinstance(merged, dict) else value
    elif isinstance(node, SequenceNode):
        value = [_plain(inner, budget) for inner in node.value]
    if not tag.startswith("!"):
        return value
    return {tag[1:] if tag in ("!Ref", "!Condition") else f"Fn::{tag[1:]}": value}


def secret_properties(template: Template, logical_id: str) -> list[str]:
    """List the properties that take a NoEcho parameter or a dynamic reference."""
    hidden = [
        re.escape(name)
        for name, parameter in (template.get("Parameters") or {}).items()
        if str(parameter.get("NoEcho")).lower() == "true"
    ]
    sign = re.compile("|".join([r"\{\{resolve:", *(rf'["{{]{name}["}}]' for name in hidden)]))
    properties = template["Resources"].get(logical_id, {}).get("Properties") or {}
    return [name for name, value in properties.items() if sign.search(json.dumps(value))]


def parameter_values(template: Template, described: list[dict[str, Any]]) -> dict[str, Any]:
    """What `Ref` gives for each parameter whose value CloudFormation shows."""
    values = {}
    for parameter in described:
        name = parameter["ParameterKey"]
        value = parameter.get("ResolvedValue", parameter.get("ParameterValue"))
        kind = str((template.get("Parameters") or {}).get(name, {}).get("Type"))
        if value not in (None, _HIDDEN_PARAMETER):
            values[name] = [item.strip() for item in value.split(",")] if "List" in kind else value
    return values


@dataclass(frozen=True, slots=True)
class Resolver:
    refs: Mapping[str, Any]  # parameters, pseudo parameters and physical ids
    exports: Callable[[], Mapping[str, str]]
    template: Template = field(default_factory=dict)  # for its conditions and mappings
    # Given a logical id and an attribute's name, the attribute's live value if that is known.
    attribute: Callable[[str, str], Any] = lambda logical_id, name: None

    def properties(self, logical_id: str) -> dict[str, Any]:
        written = self.template["Resources"].get(logical_id, {}).get("Properties")
        resolved = self.value(written or {})
        if not isinstance(resolved, dict):
            raise UnresolvedError("its properties could not be worked out")
        return resolved

    def value(self, written: Any) -> Any:
        """`AWS::NoValue` removes the field or element that holds it."""
        if isinstance(written, list):
            return [item for item in map(self.value, written) if item is not None]
        if not isinstance(written, dict):
            return written
        function = next(iter(written), "")
        if len(written) != 1 or not (function == "Ref" or function.startswith("Fn::")):
            fields = ((name, self.value(inner)) for name, inner in written.items())
            return {name: inner for name, inner in fields if inner is not None}
        try:
            return self._call(function, written[function])
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
            return UNRESOLVED

    def _call(self, function: str, written: Any) -> Any:
        if function == "Fn::If":
            condition, when_true, when_false = written
            return self.value(when_true if self._holds({"Condition": condition}) else when_false)
        match function, self.value(written):
            case "Ref", name:
                return None if name == "AWS::NoValue" else self.refs[name]
            case "Fn::GetAtt", names:
                return self._named(names if isinstance(names, str) else ".".join(names))
            case "Fn::ImportValue", name:
                return self.exports()[name]
            case "Fn::Join", [separator, list(items)]:
                return separator.join(map(scalar_text, items))
            case "Fn::Sub", str(text):
                return self._substituted(text, {})
            case "Fn::Sub", [text, own]:
                return self._substituted(text, own)
            case "Fn::Select", [index, list(items)]:
                return items[int(index)]
            case "Fn::Split", [separator, text]:
                return _known(text).split(separator)
            case "Fn::FindInMap", [name, key, second_key, *_]:
                return self.value(self.template["Mappings"][name][key][second_key])
            case "Fn::Base64", text:
                return base64.b64encode(_known(text).encode()).decode()
        return UNRESOLVED

    def _holds(self, condition: Any) -> bool:
        """Raises if the answer depends on an unknown value."""
        ((function, argument),) = condition.items()
        match function:
            case "Condition":
                return self._holds(self.template["Conditions"][argument])
            case "Fn::Equals":
                left, right = (_known(scalar_text(self.value(side))) for side in argument)
                return left == right
            case "Fn::Not":
                return not self._holds(argument[0])
            case "Fn::And":
                return all(map(self._holds, argument))
            case "Fn::Or":
                return any(map(self._holds, argument))
        raise ValueError(function)

    def _substituted(self, text: str, own: Mapping[str, Any]) -> str:
        def replacement(found: re.Match[str]) -> str:
            name = found[1]
            if name.startswith("!"):
                return f"${{{name[1:]}}}"
            return scalar_text(own[name] if name in own else self._named(name.strip()))

        return re.sub(r"\$\{([^}]+)\}", replacement, text)

    def _named(self, name: str) -> Any:
        """A parameter, a resource, or `Resource.Attribute`."""
        logical_id, _, attribute = name.partition(".")
        live = self.attribute(logical_id, attribute) if attribute else None
        if live is not None:
            return live
        return self.refs.get(name, self.refs.get(_SAME_AS_REF.sub("", name), UNRESOLVED))


def _known(text: str) -> str:
    if UNRESOLVED in text or "{{resolve:" in text:
        raise ValueError(text)
    return text


def stack_children(template: Template, logical_id: str, resolver: Resolver) -> list[Child]:
    """List the children that a resource declares, on itself or on another."""
    try:
        resource = template["Resources"][logical_id]
        given = as_attributes(resolver.value(resource.get("Properties") or {}))
        given |= {"id": resolver.refs[logical_id], "arn": resolver.refs.get(f"{logical_id}.Arn")}
        children = translated_children(resource["Type"], given)
    except (AttributeError, KeyError, TypeError, ValueError):
        raise UnresolvedError(logical_id) from None
    if any(UNRESOLVED in child.parent for child in children):
        raise UnresolvedError(logical_id)
    return children
