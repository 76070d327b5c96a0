"""Step Functions."""

from trueup.aws.rows.listing import Detail, Listing
from trueup.aws.rows.service import (
    LOWER_PAIRS,
    AggregatedType,
    AwsService,
    MutatingActions,
    ResourceType,
    TagActions,
    tag_resource_calls,
)

STATE_MACHINE = ResourceType(
    "aws_sfn_state_machine",
    cloudformation="AWS::StepFunctions::StateMachine",
    listing=Listing(
        "stepfunctions",
        "ListStateMachines",
        "stateMachines",
        id="stateMachineArn",
        arn="stateMachineArn",
        name="name",
        access={"role_arn": "roleArn"},
        access_details=(Detail("DescribeStateMachine", {"stateMachineArn": "stateMachineArn"}),),
    ),
    writes=MutatingActions(
        "states",
        change="CreateStateMachineAlias DeleteStateMachineAlias UpdateStateMachine "
        "UpdateStateMachineAlias",
        delete="DeleteStateMachine",
    ),
)


SERVICE = AwsService(
    "states",
    types=(STATE_MACHINE,),
    aggregated=(
        AggregatedType(
            "aws_sfn_state_machine",
            cloudformation="AWS::StepFunctions::StateMachine",
            explorer="states:stateMachine",
            import_by_arn=True,
            also_known_as=("aws:sfn/stateMachine:StateMachine",),
        ),
    ),
    tag_actions=TagActions(read="ListTagsForResource", add="TagResource", remove="UntagResource"),
    tag_calls={"states": tag_resource_calls("stepfunctions", "resourceArn", "tags", LOWER_PAIRS)},
    provider_reads="DescribeStateMachine ListStateMachineVersions ListTagsForResource "
    "ValidateStateMachineDefinition",
)
