"""What a stack's template says that its drift results do not: children, and where secrets go."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from trueup.aws.children.keys import translated_children
from trueup.aws.rows.children import UNRESOLVED
from trueup.model.drift.finding import Child
from trueup.model.errors import TrueupError
from trueup.sources.properties import as_attributes

_MOST_NODES = 1_000_000
_SAME_AS_REF = re.compile(
    r"\.(Api|FileSystem|Group|NetworkAcl|PrefixList|RestApi|RouteTable|UserPool|)Id$"
    r"|\.(Alias|Listener|LoadBalancer|TargetGroup|Topic)Arn$|\.QueueUrl$"
)


class UnresolvedError(TrueupError):
    """A value depends on something that only CloudFormation can work out."""


def read_template(body: Any) -> dict[str, Any]:
    try:
        if isinstance(body, str):
            body = _plain(YAML(typ="safe").compose(body), iter(range(_MOST_NODES)))
    except (YAMLError, RecursionError):
        body = None
    if not isinstance(body, dict) or not isinstance(body.get("Resources"), dict):
        raise TrueupError("its template could not be read")
    return body


def _plain(node: Node, budget: Iterator[int]) -> Any:
    """Turn YAML into plain data. Scalars stay text, and `!Ref` and the like take the long form."""
    if next(budget, None) is None:
        raise TrueupError(f"its template has over {_MOST_NODES} values")
    value: Any = node.value
    if isinstance(node, MappingNode):
        value = {str(key.value): _plain(inner, budget) for key, inner in node.value}
    elif isinstance(node, SequenceNode):
        value = [_plain(inner, budget) for inner in node.value]
    tag = str(node.tag)
    return {"Ref" if tag == "!Ref" else f"Fn::{tag[1:]}": value} if tag[0] == "!" else value


def secret_properties(template: dict[str, Any], logical_id: str) -> list[str]:
    """List the properties that take a NoEcho parameter or a dynamic reference."""
    hidden = [
        re.escape(name)
        for name, parameter in (template.get("Parameters") or {}).items()
        if str(parameter.get("NoEcho")).lower() == "true"
    ]
    sign = re.compile("|".join([r"\{\{resolve:", *(rf'["{{]{name}["}}]' for name in hidden)]))
    properties = template["Resources"].get(logical_id, {}).get("Properties") or {}
    return [name for name, value in properties.items() if sign.search(json.dumps(value))]


@dataclass(frozen=True, slots=True)
class Resolver:
    """Works out a template's functions. What only CloudFormation knows becomes `UNRESOLVED`."""

    refs: Mapping[str, str]  # parameters, pseudo parameters and physical ids
    exports: Callable[[], Mapping[str, str]]

    def value(self, written: Any) -> Any:
        if isinstance(written, list):
            return [self.value(item) for item in written]
        if not isinstance(written, dict):
            return written
        if len(written) != 1 or not next(iter(written)).startswith(("Ref", "Fn::")):
            return {key: self.value(inner) for key, inner in written.items()}
        ((function, argument),) = written.items()
        try:
            return self._call(function, self.value(argument))
        except (AttributeError, LookupError, TypeError, ValueError):
            return UNRESOLVED

    def _call(self, function: str, argument: Any) -> Any:
        if function == "Ref":
            return None if argument == "AWS::NoValue" else self.refs[argument]
        if function == "Fn::GetAtt":
            return self._name(argument if isinstance(argument, str) else ".".join(argument))
        if function == "Fn::ImportValue":
            return self.exports()[argument]
        if function == "Fn::Join" and isinstance(argument[1], list):
            return argument[0].join(map(str, argument[1]))
        if function == "Fn::Sub":
            text, own = (argument, {}) if isinstance(argument, str) else argument
            return re.sub(r"\$\{([^!}]+)\}", lambda n: str(own.get(n[1]) or self._name(n[1])), text)
        return UNRESOLVED

    def _name(self, name: str) -> str:
        return self.refs.get(name) or self.refs.get(_SAME_AS_REF.sub("", name), UNRESOLVED)


def stack_children(template: dict[str, Any], logical_id: str, resolver: Resolver) -> list[Child]:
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
