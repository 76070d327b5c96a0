"""Who may invoke a function, what triggers it, and where its results go."""

from trueup.aws.expressions import pick
from trueup.aws.rows.additions import Addition
from trueup.aws.rows.api_family import ApiFamily
from trueup.aws.rows.calls import Call, Link, Read, fields
from trueup.aws.rows.children import Values
from trueup.model.drift.finding import Risk

# The parent is a function's name, or `name:alias`.
_QUALIFIED = "match({}, '(?:function:|^)([^:]+(?::[^:]+)?)$')"
_FUNCTION = Link(
    "FunctionName",
    "function_name",
    own=_QUALIFIED.format("id"),
    spelled=f"function_name && join(':', [{_QUALIFIED.format('function_name')}, qualifier]"
    " | [?@ && @ != '$LATEST'])",
)
_NAME = "match(parent, '^[^:]+')"
_ALIAS = "match(parent, ':(.+)')"
_WHICH = f"{{FunctionName: {_NAME}, Qualifier: {_ALIAS}}}"
_OF_AN_ALIAS = {"function_name": f"{_ALIAS} && {_NAME}", "qualifier": _ALIAS}
# An answer that has the ARN of one function or alias counts for that alone.
_IS_ABOUT_PARENT = (
    "(type({0}) != 'string' || !match({0}, ':function:[^*]+$')"
    " || match({0}, ':function:[^:]+:(?:[$]LATEST:)?([^$].*)') == " + _ALIAS + ")"
)
# The only conditions that AddPermission writes, with its arguments.
_CONDITIONS = {
    ("ArnLike", "aws:sourcearn"): "SourceArn",
    ("StringEquals", "aws:sourceaccount"): "SourceAccount",
    ("StringEquals", "aws:principalorgid"): "PrincipalOrgID",
    ("StringEquals", "lambda:functionurlauthtype"): "FunctionUrlAuthType",
    ("StringEquals", "lambda:eventsourcetoken"): "EventSourceToken",
    ("Bool", "lambda:invokedviafunctionurl"): "InvokedViaFunctionUrl",
}


def _as_permission(statement: Values) -> Values:
    """Turn a statement into the arguments of the call that adds it."""
    principal = pick("Principal.AWS || Principal.Service || Principal", statement)
    permission = {"StatementId": statement["Sid"], "Action": statement["Action"]}
    permission["Principal"] = principal
    # An emulator may leave these beside the condition, as they were given.
    permission |= {name: statement[name] for name in _CONDITIONS.values() if name in statement}
    others = {}
    for operator, tests in (statement.get("Condition") or {}).items():
        for key, value in tests.items():
            if argument := _CONDITIONS.get((operator, key.lower())):
                permission[argument] = str(value).lower() == "true" if operator == "Bool" else value
            else:
                others[f"{operator} {key}"] = value
    is_plain = statement["Effect"] == "Allow" and isinstance(principal, str)
    if others or not (is_plain and isinstance(statement["Action"], str)):
        permission["Statement"] = statement
    return permission


_FOR_A_PUBLIC_URL = (
    {
        "StatementId": "FunctionURLAllowPublicAccess",
        "Action": "lambda:InvokeFunctionUrl",
        "Principal": "*",
        "FunctionUrlAuthType": "NONE",
    },
    {
        "StatementId": "FunctionURLAllowInvokeAction",
        "Action": "lambda:InvokeFunction",
        "Principal": "*",
        "InvokedViaFunctionUrl": True,
    },
)
_PUBLIC_URL = Addition(
    "public-url",
    "the provider, for a function URL with no authentication",
    has_shape=lambda child: child.value in _FOR_A_PUBLIC_URL,
    declared_by={
        "aws_lambda_function_url": lambda url: [
            pick(f"authorization_type == 'NONE' && {_FUNCTION.declared}", url)
        ]
    },
)
PERMISSION = ApiFamily(
    "lambda_permission",
    risk=Risk.ACCESS,
    service="lambda",
    resource_type="aws_lambda_permission",
    parent=_FUNCTION,
    reads=(Read("GetPolicy", "parse(Policy).Statement", given=_WHICH),),
    where=_IS_ABOUT_PARENT.format("Resource") + " && @",
    tidied=_as_permission,
    key=fields("StatementId"),
    cloudformation={"AWS::Lambda::Permission": "{statement_id: match(id, '[^|]+$')}"},
    built_in="Principal == 'replicator.lambda.amazonaws.com'",
    additions=(_PUBLIC_URL,),
    public="Principal == '*' && !(SourceArn || SourceAccount || PrincipalOrgID || Statement)",
    harmless="Statement.Effect == 'Deny'",
    lossy="Statement",
    undeclarable="Statement",
    label="permission {StatementId}: {Action} for {Principal}",
    remove=Call("RemovePermission", _WHICH),
    restore=Call("AddPermission", _WHICH),
    written=_OF_AN_ALIAS
    | fields(
        "StatementId Action Principal SourceArn SourceAccount PrincipalOrgID FunctionUrlAuthType "
        "InvokedViaFunctionUrl"
    ),
    imported_as="{parent}/{StatementId}",
    protection="Statement.Effect == 'Deny' && 'denies access'",
    read_only="Effect Resource",
    lossy_reason="no call can add such a statement again",
)
URL = ApiFamily(
    "function_url",
    risk=Risk.TRAFFIC,
    service="lambda",
    resource_type="aws_lambda_function_url",
    parent=_FUNCTION,
    reads=(Read("GetFunctionUrlConfig", given=_WHICH),),
    where=_IS_ABOUT_PARENT.format("FunctionArn")
    + " && {AuthType: AuthType, Cors: Cors, InvokeMode: InvokeMode}",
    cloudformation={"AWS::Lambda::Url": "{function_name: target_function_arn}"},
    public="AuthType == 'NONE'",
    label="function URL with authentication {AuthType}",
    remove=Call("DeleteFunctionUrlConfig", _WHICH),
    restore=Call("CreateFunctionUrlConfig", _WHICH),
    calls="(Create|Update)FunctionUrlConfig$",
    written=_OF_AN_ALIAS
    | fields("Cors", authorization_type="AuthType", invoke_mode="match(InvokeMode, '.*STREAM')"),
    imported_as=f"{{join('/', [{_NAME}, {_ALIAS}] | [?@])}}",
    read_only="FunctionArn",
    new_ids="FunctionUrl",
)
EVENT_SOURCE = ApiFamily(
    "event_source",
    risk=Risk.CODE,
    service="lambda",
    resource_type="aws_lambda_event_source_mapping",
    parent=_FUNCTION,
    reads=(Read("ListEventSourceMappings", "EventSourceMappings"),),
    where="!contains(['Disabled', 'Disabling', 'Deleting'], State) && merge(@,"
    ' `{"State": null, "StateTransitionReason": null, "LastModified": null,'
    ' "LastProcessingResult": null}`)',
    key=fields("UUID"),
    id="UUID",
    cloudformation={"AWS::Lambda::EventSourceMapping": "@"},
    label="trigger from {EventSourceArn || 'a Kafka cluster'}",
    reset="disable it",
    remove=Call("UpdateEventSourceMapping", "{UUID: UUID, Enabled: `false`}", is_bare=True),
    restore=Call("UpdateEventSourceMapping", "{UUID: UUID, Enabled: `true`}", is_bare=True),
    calls="(Create|Update)EventSourceMapping$",
    written=fields(
        "EventSourceArn BatchSize StartingPosition FilterCriteria FunctionResponseTypes "
        "ScalingConfig MaximumBatchingWindowInSeconds",
        function_name="FunctionArn",
    ),
    imported_as="{UUID}",
    is_switched_off=True,
)
DESTINATIONS = ApiFamily(
    "invoke_destination",
    risk=Risk.DATA_OUT,
    service="lambda",
    resource_type="aws_lambda_function_event_invoke_config",
    parent=_FUNCTION,
    reads=(Read("GetFunctionEventInvokeConfig", given=_WHICH),),
    where=_IS_ABOUT_PARENT.format("FunctionArn")
    + " && DestinationConfig.*.Destination && merge(@, {LastModified: `null`})",
    cloudformation={"AWS::Lambda::EventInvokeConfig": "@"},
    label="results sent to {DestinationConfig.*.Destination}",
    remove=Call("DeleteFunctionEventInvokeConfig", _WHICH),
    restore=Call("PutFunctionEventInvokeConfig", _WHICH),
    calls="(Put|Update)FunctionEventInvokeConfig$",
    written=_OF_AN_ALIAS
    | fields("DestinationConfig MaximumEventAgeInSeconds MaximumRetryAttempts"),
    imported_as="{parent}",
    protection="DestinationConfig.OnFailure.Destination && 'keeps the events that fail'",
    read_only="FunctionArn",
)
ALIAS = ApiFamily(
    "lambda_alias",
    risk=Risk.TRAFFIC,
    service="lambda",
    resource_type="aws_lambda_alias",
    parent=_FUNCTION,
    reads=(Read("ListAliases", "Aliases[].merge(@, {RevisionId: `null`})"),),
    key=fields("Name"),
    id="AliasArn",
    cloudformation={"AWS::Lambda::Alias": "@"},
    label="alias {Name} for version {FunctionVersion}",
    dependents=(PERMISSION, URL),
    dependents_on="{parent}:{Name}",
    saves=(
        Read(
            "GetProvisionedConcurrencyConfig",
            "{ProvisionedConcurrency: RequestedProvisionedConcurrentExecutions}",
            given="{Qualifier: Name}",
        ),
        Read(
            "GetFunctionEventInvokeConfig",
            "tail(FunctionArn) == Name && {InvokeConfig: FunctionArn}",
            given="{Qualifier: Name}",
        ),
    ),
    read_only="AliasArn",
    remove=Call("DeleteAlias"),
    restore=Call("CreateAlias"),
    written=fields("Name FunctionVersion Description RoutingConfig"),
    imported_as="{parent}/{Name}",
)
_LAYER = "LayerName: match(parent, ':layer:([^:]+)'), VersionNumber: to_number(tail(parent))"
LAYER_PERMISSION = ApiFamily(
    "layer_permission",
    risk=Risk.ACCESS,
    service="lambda",
    resource_type="aws_lambda_layer_version_permission",
    parent=Link(
        "LayerArn",
        "",
        own="match(arn || id, '^arn:.*')",
        spelled="layer_version_arn || (id && join(':', [match(id, '^[^,]*'),"
        " match(id, '[^,]*$')]))",
    ),
    reads=(Read("GetLayerVersionPolicy", "parse(Policy).Statement", given=f"{{{_LAYER}}}"),),
    tidied=_as_permission,
    key=fields("StatementId"),
    cloudformation={"AWS::Lambda::LayerVersionPermission": "{statement_id: match(id, '[^#]+$')}"},
    label="permission {StatementId} for {Principal}",
    public="Principal == '*' && !PrincipalOrgID",
    remove=Call("RemoveLayerVersionPermission", f"{{{_LAYER}}}"),
    restore=Call("AddLayerVersionPermission", f"{{{_LAYER}, OrganizationId: PrincipalOrgID}}"),
    written=fields(
        "StatementId Action",
        layer_name="match(parent, '(.*):')",
        version_number="to_number(tail(parent))",
        principal="account(Principal) || Principal",
        organization_id="PrincipalOrgID",
    ),
    imported_as="{match(parent, '(.*):')},{tail(parent)}",
    read_only="Effect Resource",
)
