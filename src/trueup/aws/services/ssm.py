"""Systems Manager."""

from trueup.aws.rows.additions import sign_of
from trueup.aws.rows.api_family import ALWAYS, ApiFamily
from trueup.aws.rows.calls import Call, Link, Read, fields
from trueup.aws.rows.listing import Detail, Exposure, Listing
from trueup.aws.rows.service import (
    AwsService,
    MutatingActions,
    ResourceType,
    TagActions,
    add_tags_calls,
)
from trueup.model.drift.finding import Risk

VERSION = ApiFamily(
    "parameter_version",
    risk=Risk.OVERWRITE,
    service="ssm",
    resource_type="aws_ssm_parameter",
    parent=Link("Name", "name"),
    reads=(
        Read(
            "DescribeParameters",
            "Parameters[].{Version: Version}",
            given="{ParameterFilters: [{Key: 'Name', Option: 'Equals', Values: [parent]}]}",
        ),
    ),
    key=fields("Version"),
    declared_key={"version": "version || '*'"},
    version_unless="has_value_wo",
    cloudformation={"AWS::SSM::Parameter": "{name: id, version: '*'}"},
    attribute="version",
    undeclarable=ALWAYS,
    label="value overwritten by version {Version}",
    unremovable_reason=(
        "trueup never reads a parameter's value; write the right one again from its code"
    ),
    remove=None,
    restore=None,
    calls="PutParameter$",
    quoted="parent",
    written={},
    imported_as=None,
    additions=(sign_of("Image Builder", "starts_with(parent, '/imagebuilder/')"),),
)
MAINTENANCE_TASK = ApiFamily(
    "maintenance_task",
    risk=Risk.CODE,
    service="ssm",
    resource_type="aws_ssm_maintenance_window_task",
    parent=Link("WindowId", "window_id"),
    reads=(Read("DescribeMaintenanceWindowTasks", "Tasks"),),
    where="merge(@, {TaskParameters: `null`})",
    key=fields("WindowTaskId"),
    id="WindowTaskId",
    cloudformation={"AWS::SSM::MaintenanceWindowTask": "{id: match(id, '[^|]+$')}"},
    label="task that runs {TaskArn}",
    remove=Call("DeregisterTaskFromMaintenanceWindow"),
    restore=None,  # its parameters may hold secrets, and are not read
    calls="RegisterTaskWithMaintenanceWindow$",
    written=fields(
        "TaskArn Name Description Priority MaxConcurrency MaxErrors Targets",
        task_type="Type || TaskType",
    ),
    imported_as="{parent}/{WindowTaskId}",
)

PARAMETER = ResourceType(
    "aws_ssm_parameter",
    cloudformation="AWS::SSM::Parameter",
    children=(VERSION,),
    listing=Listing(
        "ssm",
        "DescribeParameters",
        "Parameters",
        id="Name",
        name="relative(Name)",
        arn="arn:aws:ssm:{region}:{account}:parameter/{name}",
        arguments={"MaxResults": 50},
        signs={
            "held by an AWS service": "starts_with(Name, '/aws/')"
            " || starts_with(Name, '/ec2/keypair/') || starts_with(Name, '/cdk/exports/')"
        },
        created_by=("PutParameter",),
    ),
    writes=MutatingActions(
        "ssm",
        change="DeleteResourcePolicy PutParameter PutResourcePolicy",
        delete="DeleteParameter DeleteParameters",
        tag="AddTagsToResource",
        untag="RemoveTagsFromResource",
    ),
)
MAINTENANCE_WINDOW = ResourceType(
    "aws_ssm_maintenance_window",
    cloudformation="AWS::SSM::MaintenanceWindow",
    listing=Listing(
        "ssm",
        "DescribeMaintenanceWindows",
        "WindowIdentities",
        id="WindowId",
        name="Name",
        arn="arn:aws:ssm:{region}:{account}:maintenancewindow/{id}",
        volatile=("NextExecutionTime",),
    ),
    children=(MAINTENANCE_TASK,),
    writes=MutatingActions(
        "ssm",
        change="DeregisterTargetFromMaintenanceWindow DeregisterTaskFromMaintenanceWindow "
        "RegisterTargetWithMaintenanceWindow RegisterTaskWithMaintenanceWindow "
        "UpdateMaintenanceWindow UpdateMaintenanceWindowTarget "
        "UpdateMaintenanceWindowTask",
        delete="DeleteMaintenanceWindow",
        tag="AddTagsToResource",
        untag="RemoveTagsFromResource",
    ),
)
DOCUMENT = ResourceType(
    "aws_ssm_document",
    cloudformation="AWS::SSM::Document",
    listing=Listing(
        "ssm",
        "ListDocuments",
        "DocumentIdentifiers",
        id="Name",
        arn="arn:aws:ssm:{region}:{account}:document/{id}",
        arguments={"Filters": [{"Key": "Owner", "Values": ["Self"]}]},
        signs={"Session Manager's settings": "Name == 'SSM-SessionManagerRunShell'"},
        access={"shared_with": "AccountIds"},
        access_details=(
            Detail("DescribeDocumentPermission", {"Name": "Name", "PermissionType": "'Share'"}),
        ),
        exposures=(
            Exposure("permissions", "AccountIds[?@ == 'all' || @ == 'All']", "shared with anyone"),
        ),
    ),
    writes=MutatingActions(
        "ssm",
        change="ModifyDocumentPermission UpdateDocument UpdateDocumentDefaultVersion",
        delete="DeleteDocument",
        tag="AddTagsToResource",
        untag="RemoveTagsFromResource",
    ),
)


SERVICE = AwsService(
    "ssm",
    types=(PARAMETER, MAINTENANCE_WINDOW, DOCUMENT),
    provider_reads="DescribeParameters ListTagsForResource",
    tag_actions=TagActions(
        read="ListTagsForResource", add="AddTagsToResource", remove="RemoveTagsFromResource"
    ),
    tag_calls={
        "ssm:document": add_tags_calls("ssm", {"ResourceType": "Document", "ResourceId": "{name}"}),
        "ssm:parameter": add_tags_calls(
            "ssm", {"ResourceType": "Parameter", "ResourceId": "{rest}"}
        ),
    },
)
