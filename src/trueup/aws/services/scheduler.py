"""EventBridge Scheduler."""

from trueup.aws.rows.listing import Listing
from trueup.aws.rows.service import AwsService, MutatingActions, ResourceType

SCHEDULE = ResourceType(
    "aws_scheduler_schedule",
    cloudformation="AWS::Scheduler::Schedule",
    listing=Listing(
        "scheduler",
        "ListSchedules",
        "Schedules",
        id="join('/', [GroupName, Name])",
        arn="Arn",
        name="Name",
        other_ids="[Name]",
        access={"target": "Target.Arn"},
    ),
    writes=MutatingActions(
        "scheduler",
        change="UpdateSchedule",
        delete="DeleteSchedule",
        tag="",
        untag="",
        by_name="arn:aws:scheduler:*:{account}:schedule/{id}",
    ),
)


SERVICE = AwsService(
    "scheduler",
    types=(SCHEDULE,),
    provider_reads="GetSchedule",
)
