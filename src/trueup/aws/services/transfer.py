"""Transfer Family."""

from trueup.aws.rows.api_family import ApiFamily
from trueup.aws.rows.calls import Call, Link, Read, fields
from trueup.aws.rows.listing import Exposure, Listing
from trueup.aws.rows.service import AwsService, MutatingActions, ResourceType
from trueup.model.drift.finding import Risk

USER = ApiFamily(
    "transfer_user",
    risk=Risk.ACCESS,
    service="transfer",
    resource_type="aws_transfer_user",
    parent=Link("ServerId", "server_id", own="tail(id)"),
    reads=(Read("ListUsers", "Users[].{UserName: UserName}"), Read("DescribeUser", "User")),
    absent_codes=("InvalidRequestException",),  # its users are kept elsewhere
    key=fields("UserName"),
    cloudformation={"AWS::Transfer::User": "@"},
    lossy="SshPublicKeys",
    label="user {UserName} with role {Role}",
    remove=Call("DeleteUser"),
    restore=Call("CreateUser", "{Tags: Tags || `null`}"),
    written=fields("UserName Role HomeDirectory HomeDirectoryType HomeDirectoryMappings Policy"),
    imported_as="{parent}/{UserName}",
    read_only="Arn",
    lossy_reason="its SSH keys would go with it",
)
_SERVER = "match(parent, '^[^/]+')"
_WHOSE = f"{{ServerId: {_SERVER}, UserName: tail(parent)}}"
SSH_KEY = ApiFamily(
    "transfer_key",
    risk=Risk.ACCESS,
    service="transfer",
    resource_type="aws_transfer_ssh_key",
    parent=Link(
        "User",
        "",
        own="match(id, '[^/]+/[^/]+$')",
        spelled="server_id && user_name && join('/', [server_id, user_name])",
    ),
    reads=(Read("DescribeUser", "User.SshPublicKeys", given=_WHOSE),),
    key={"body": "match(SshPublicKeyBody, ' [^ ]*([^ ]{24})')"},
    declared_key={"body": "match(body, ' [^ ]*([^ ]{24})') || body"},
    cloudformation={"AWS::Transfer::User": "ssh_public_keys && {body: '*'}"},
    label="SSH key {SshPublicKeyId}",
    remove=Call("DeleteSshPublicKey", _WHOSE),
    restore=Call("ImportSshPublicKey", _WHOSE),
    quoted="SshPublicKeyId",
    call_names_parent=False,
    written={"server_id": _SERVER, "user_name": "tail(parent)", "body": "SshPublicKeyBody"},
    imported_as="{parent}/{SshPublicKeyId}",
    read_only="DateImported",
    new_ids="SshPublicKeyId",
)
SERVER = ResourceType(
    "aws_transfer_server",
    cloudformation="AWS::Transfer::Server",
    listing=Listing(
        "transfer",
        "ListServers",
        "Servers",
        id="ServerId",
        arn="Arn",
        volatile=("UserCount",),
        exposures=(
            Exposure(
                "endpoint_type", "EndpointType == 'PUBLIC' && EndpointType", "internet-facing"
            ),
        ),
        access={"identity_provider_type": "IdentityProviderType"},
    ),
    children=(USER,),
    writes=MutatingActions(
        "transfer",
        change="CreateAccess CreateUser DeleteAccess ImportHostKey UpdateServer",
        delete="DeleteServer",
    ),
)
SERVER_USER = ResourceType(
    "aws_transfer_user",
    cloudformation="AWS::Transfer::User",
    children=(SSH_KEY,),
)

SERVICE = AwsService(
    "transfer",
    types=(SERVER, SERVER_USER),
    single_tags={"aws_transfer_tag": ("resource_arn", "key")},
    provider_reads="DescribeServer ListTagsForResource",
)
