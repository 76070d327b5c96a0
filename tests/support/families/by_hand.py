"""For each family, the calls with which a person would add one child."""

import json
from datetime import UTC, datetime
from functools import cache

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from trueup.aws.client import without_account_in_host
from trueup.demo.lab import ACCOUNT, REGION

OTHER = "999988887777"
STRANGER = f"arn:aws:iam::{OTHER}:root"
QUEUE = f"arn:aws:sqs:{REGION}:{ACCOUNT}:main"
ROLE = f"arn:aws:iam::{ACCOUNT}:role/main"
FUNCTION = f"arn:aws:lambda:{REGION}:{ACCOUNT}:function:main"
STREAM = f"arn:aws:kinesis:{REGION}:{ACCOUNT}:stream/main"
BUCKET = "trueup-main"
ADMINISTRATOR = "arn:aws:iam::aws:policy/AdministratorAccess"


def policy(action="*", **statement):
    allowed = {"Effect": "Allow", "Action": action, "Resource": "*", **statement}
    return json.dumps({"Version": "2012-10-17", "Statement": [allowed]})


def shared(action, resource="*"):
    return policy(action, Principal={"AWS": STRANGER}, Resource=resource)


class Console:
    """`console.iam` is a client, and `console.id("aws_vpc")` the id of `aws_vpc.main`."""

    def __init__(self, lab, state):
        self.client = cache(lab.client)
        self._held = {
            (resource["type"], resource["name"]): resource["instances"][0]["attributes"]
            for resource in state["resources"]
        }

        # S3 Control puts the account in front of the emulator's address.
        self.s3control.meta.events.register("before-sign", without_account_in_host)

    def __getattr__(self, service):
        return self.client(service.strip("_").replace("_", "-"))

    def id(self, resource_type, attribute="id", name="main"):
        return self._held[resource_type, name][attribute]


def _held_policies(holder):
    name = {f"{holder.title()}Name": "main"}
    return {
        f"{holder}_policy_attachment": lambda c: getattr(c.iam, f"attach_{holder}_policy")(
            **name, PolicyArn=ADMINISTRATOR
        ),
        f"{holder}_policy": lambda c: getattr(c.iam, f"put_{holder}_policy")(
            **name, PolicyName="own", PolicyDocument=policy()
        ),
    }


def certificate():
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=main.example")
    valid = (datetime(2020, 1, 1, tzinfo=UTC), datetime(2090, 1, 1, tzinfo=UTC))
    made = x509.CertificateBuilder(name, name, key.public_key(), 1, *valid)
    return made.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM).decode()


def _root_resource(c):
    return {
        "restApiId": c.id("aws_api_gateway_rest_api"),
        "resourceId": c.id("aws_api_gateway_rest_api", "root_resource_id"),
        "httpMethod": "GET",
    }


# fmt: off
ADDERS = {
    **_held_policies("role"), **_held_policies("user"), **_held_policies("group"),
    "group_member": lambda c: c.iam.add_user_to_group(GroupName="main", UserName="main"),
    "user_group": lambda c: c.iam.add_user_to_group(
        GroupName=c.iam.create_group(GroupName="hand")["Group"]["GroupName"], UserName="main"),
    "access_key": lambda c: c.iam.create_access_key(UserName="main"),
    "login_profile": lambda c: c.iam.create_login_profile(
        UserName="main", Password="not-for-reports"),
    "ssh_key": lambda c: c.iam.upload_ssh_public_key(
        UserName="main", SSHPublicKeyBody="ssh-rsa " + "A" * 40),
    "signing_certificate": lambda c: c.iam.upload_signing_certificate(
        UserName="main", CertificateBody=certificate()),
    "security_group_rule": lambda c: c.ec2.authorize_security_group_ingress(
        GroupId=c.id("aws_security_group"), IpProtocol="tcp", FromPort=22, ToPort=22,
        CidrIp="0.0.0.0/0"),
    "route": lambda c: c.ec2.create_route(
        RouteTableId=c.id("aws_route_table"), DestinationCidrBlock="0.0.0.0/0",
        GatewayId=c.id("aws_internet_gateway")),
    "route_table_association": lambda c: c.ec2.associate_route_table(
        RouteTableId=c.id("aws_route_table"), SubnetId=c.id("aws_subnet")),
    "network_acl_entry": lambda c: c.ec2.create_network_acl_entry(
        NetworkAclId=c.id("aws_network_acl"), RuleNumber=90, Protocol="6", RuleAction="allow",
        Egress=False, CidrBlock="0.0.0.0/0", PortRange={"From": 22, "To": 22}),
    "prefix_list_entry": lambda c: c.ec2.modify_managed_prefix_list(
        PrefixListId=c.id("aws_ec2_managed_prefix_list"), CurrentVersion=1,
        PrefixListName="main", AddEntries=[{"Cidr": "192.0.2.0/24"}]),
    "transit_route": lambda c: c.ec2.create_transit_gateway_route(
        TransitGatewayRouteTableId=c.id("aws_ec2_transit_gateway_route_table"),
        DestinationCidrBlock="10.8.0.0/16", Blackhole=True),
    "snapshot_share": lambda c: c.ec2.modify_snapshot_attribute(
        SnapshotId=c.ec2.create_snapshot(VolumeId=c.id("aws_ebs_volume"))["SnapshotId"],
        Attribute="createVolumePermission", OperationType="add", UserIds=[OTHER]),
    "image_share": lambda c: c.ec2.modify_image_attribute(
        ImageId=c.ec2.create_image(InstanceId=c.id("aws_instance"), Name="hand")["ImageId"],
        LaunchPermission={"Add": [{"UserId": OTHER}]}),
    "kms_grant": lambda c: c.kms.create_grant(
        KeyId=c.id("aws_kms_key"), GranteePrincipal=STRANGER, Operations=["Decrypt"]),
    "bucket_policy": lambda c: c.s3.put_bucket_policy(
        Bucket=BUCKET, Policy=shared("s3:PutObjectAcl", f"arn:aws:s3:::{BUCKET}/*")),
    "bucket_public_access": lambda c: c.s3.put_public_access_block(
        Bucket=BUCKET, PublicAccessBlockConfiguration={
            "BlockPublicAcls": False, "IgnorePublicAcls": True, "BlockPublicPolicy": True,
            "RestrictPublicBuckets": True}),
    "bucket_notification": lambda c: c.s3.put_bucket_notification_configuration(
        Bucket=BUCKET, NotificationConfiguration={"QueueConfigurations": [{
            "Id": "out", "QueueArn": QUEUE, "Events": ["s3:ObjectCreated:*"],
            "Filter": {"Key": {"FilterRules": [{"Name": "prefix", "Value": "in/"}]}}}]}),
    "bucket_lifecycle": lambda c: c.s3.put_bucket_lifecycle_configuration(
        Bucket=BUCKET, LifecycleConfiguration={"Rules": [{
            "ID": "purge", "Status": "Enabled", "Filter": {"Prefix": ""},
            "Expiration": {"Days": 1}}]}),
    "bucket_replication": lambda c: c.s3.put_bucket_replication(
        Bucket=BUCKET, ReplicationConfiguration={"Role": ROLE, "Rules": [{
            "ID": "out", "Status": "Enabled", "Prefix": "",
            "Destination": {"Bucket": "arn:aws:s3:::someone-else"}}]}),
    "bucket_website": lambda c: c.s3.put_bucket_website(
        Bucket=BUCKET, WebsiteConfiguration={"IndexDocument": {"Suffix": "index.html"}}),
    "bucket_cors": lambda c: c.s3.put_bucket_cors(
        Bucket=BUCKET, CORSConfiguration={
            "CORSRules": [{"AllowedMethods": ["GET"], "AllowedOrigins": ["*"]}]}),
    "bucket_acl": lambda c: c.s3.put_bucket_acl(Bucket=BUCKET, ACL="public-read"),
    "bucket_logging": lambda c: (
        c.s3.create_bucket(
            Bucket="trueup-logs", ACL="log-delivery-write",
            CreateBucketConfiguration={"LocationConstraint": REGION}),
        c.s3.put_bucket_logging(Bucket=BUCKET, BucketLoggingStatus={
            "LoggingEnabled": {"TargetBucket": "trueup-logs", "TargetPrefix": "main/"}})),
    "bucket_inventory": lambda c: c.s3.put_bucket_inventory_configuration(
        Bucket=BUCKET, Id="all", InventoryConfiguration={
            "Id": "all", "IsEnabled": True, "IncludedObjectVersions": "All",
            "Schedule": {"Frequency": "Daily"}, "Destination": {"S3BucketDestination": {
                "Bucket": "arn:aws:s3:::someone-else", "Format": "CSV"}}}),
    "access_point": lambda c: c.s3control.create_access_point(
        AccountId=ACCOUNT, Name="hand", Bucket=BUCKET),
    "topic_policy": lambda c: c.sns.set_topic_attributes(
        TopicArn=c.id("aws_sns_topic"), AttributeName="Policy",
        AttributeValue=shared("SNS:Publish")),
    "subscription": lambda c: c.sns.subscribe(
        TopicArn=c.id("aws_sns_topic"), Protocol="sqs",
        Endpoint=f"arn:aws:sqs:{REGION}:{OTHER}:theirs"),
    "queue_policy": lambda c: c.sqs.set_queue_attributes(
        QueueUrl=c.id("aws_sqs_queue"), Attributes={"Policy": shared("sqs:*")}),
    "queue_redrive": lambda c: c.sqs.set_queue_attributes(
        QueueUrl=c.id("aws_sqs_queue", name="other"), Attributes={
            "RedrivePolicy": json.dumps({"deadLetterTargetArn": QUEUE, "maxReceiveCount": 1})}),
    "repository_policy": lambda c: c.ecr.set_repository_policy(
        repositoryName="main", policyText=json.dumps({"Version": "2012-10-17", "Statement": [
            {"Effect": "Allow", "Principal": "*", "Action": "ecr:BatchGetImage"}]})),
    "repository_lifecycle": lambda c: c.ecr.put_lifecycle_policy(
        repositoryName="main", lifecyclePolicyText=json.dumps({"rules": [{
            "rulePriority": 1, "action": {"type": "expire"}, "selection": {
                "tagStatus": "any", "countType": "imageCountMoreThan", "countNumber": 1}}]})),
    "file_system_policy": lambda c: c.efs.put_file_system_policy(
        FileSystemId=c.id("aws_efs_file_system"), Policy=shared("elasticfilesystem:ClientMount")),
    "mount_target": lambda c: c.efs.create_mount_target(
        FileSystemId=c.id("aws_efs_file_system"), SubnetId=c.id("aws_subnet"),
        SecurityGroups=[c.id("aws_security_group")]),
    "file_system_access_point": lambda c: c.efs.create_access_point(
        FileSystemId=c.id("aws_efs_file_system"), PosixUser={"Uid": 0, "Gid": 0}),
    "dns_record": lambda c: c.route53.change_resource_record_sets(
        HostedZoneId=c.id("aws_route53_zone"), ChangeBatch={"Changes": [{
            "Action": "CREATE", "ResourceRecordSet": {
                "Name": "login.main.example", "Type": "TXT", "TTL": 300,
                "ResourceRecords": [{"Value": '"theirs"'}]}}]}),
    "query_log": lambda c: (
        c.client("logs", "us-east-1").create_log_group(logGroupName="/aws/route53/main"),
        c.route53.create_query_logging_config(
            HostedZoneId=c.id("aws_route53_zone"), CloudWatchLogsLogGroupArn=(
                f"arn:aws:logs:us-east-1:{ACCOUNT}:log-group:/aws/route53/main:*"))),
    "log_subscription": lambda c: c.logs.put_subscription_filter(
        logGroupName="main", filterName="out", filterPattern="", destinationArn=STREAM,
        roleArn=ROLE),
    "event_bus_policy": lambda c: c.events.put_permission(
        EventBusName="main", StatementId="all", Action="events:PutEvents", Principal="*"),
    "bus_rule": lambda c: c.events.put_rule(
        EventBusName="main", Name="hand", EventPattern='{"source":["shop"]}'),
    "event_target": lambda c: c.events.put_targets(
        Rule="main", Targets=[{"Id": "out", "Arn": QUEUE}]),
    "pool_client": lambda c: c.cognito_idp.create_user_pool_client(
        UserPoolId=c.id("aws_cognito_user_pool"), ClientName="hand"),
    "pool_identity_provider": lambda c: c.cognito_idp.create_identity_provider(
        UserPoolId=c.id("aws_cognito_user_pool"), ProviderName="Google", ProviderType="Google",
        ProviderDetails={"client_id": "hand", "client_secret": "not-for-reports"}),
    "api_method": lambda c: c.apigateway.put_method(**_root_resource(c), authorizationType="NONE"),
    "api_stage": lambda c: (
        c.apigateway.put_integration(**_root_resource(c), type="MOCK"),
        c.apigateway.create_deployment(
            restApiId=c.id("aws_api_gateway_rest_api"), stageName="hand"),
        c.apigateway.delete_integration(**_root_resource(c))),
    "api_route": lambda c: c.apigatewayv2.create_route(
        ApiId=c.id("aws_apigatewayv2_api"), RouteKey="GET /hand"),
    "http_api_stage": lambda c: c.apigatewayv2.create_stage(
        ApiId=c.id("aws_apigatewayv2_api"), StageName="hand"),
    "secret_policy": lambda c: c.secretsmanager.put_resource_policy(
        SecretId="main", ResourcePolicy=shared("secretsmanager:GetSecretValue")),
    "secret_version": lambda c: c.secretsmanager.put_secret_value(
        SecretId="filled", SecretString="not-for-reports"),
    "parameter_version": lambda c: c.ssm.put_parameter(
        Name="/main", Type="SecureString", Value="not-for-reports", Overwrite=True),
    "maintenance_task": lambda c: c.ssm.register_task_with_maintenance_window(
        WindowId=c.id("aws_ssm_maintenance_window"), TaskArn=FUNCTION, TaskType="LAMBDA"),
    "sending_policy": lambda c: c.sesv2.create_email_identity_policy(
        EmailIdentity="main.example", PolicyName="hand", Policy=shared("ses:SendEmail")),
    "lambda_permission": lambda c: c.lambda_.add_permission(
        FunctionName="main", StatementId="any", Action="lambda:InvokeFunction", Principal="*"),
    "function_url": lambda c: c.lambda_.create_function_url_config(
        FunctionName="main", AuthType="NONE", InvokeMode="BUFFERED"),
    "event_source": lambda c: c.lambda_.create_event_source_mapping(
        FunctionName="main", EventSourceArn=QUEUE),
    "invoke_destination": lambda c: c.lambda_.put_function_event_invoke_config(
        FunctionName="main", DestinationConfig={"OnSuccess": {"Destination": QUEUE}},
        MaximumRetryAttempts=1),
    "lambda_alias": lambda c: c.lambda_.create_alias(
        FunctionName="main", Name="hand", FunctionVersion="$LATEST"),
    "layer_permission": lambda c: c.lambda_.add_layer_version_permission(
        LayerName="main", VersionNumber=1, StatementId="any", Action="lambda:GetLayerVersion",
        Principal="*"),
    "table_policy": lambda c: c.dynamodb.put_resource_policy(
        ResourceArn=c.id("aws_dynamodb_table", "arn"), Policy=shared("dynamodb:Scan")),
    "stream_policy": lambda c: c.kinesis.put_resource_policy(
        ResourceARN=STREAM, Policy=shared("kinesis:GetRecords", STREAM)),
    "listener": lambda c: c.elbv2.create_listener(
        LoadBalancerArn=c.id("aws_lb"), Protocol="HTTP", Port=8080,
        DefaultActions=[{"Type": "forward", "TargetGroupArn": c.id("aws_lb_target_group")}]),
    "listener_rule": lambda c: c.elbv2.create_rule(
        ListenerArn=c.id("aws_lb_listener"), Priority=1,
        Conditions=[{"Field": "path-pattern", "PathPatternConfig": {"Values": ["/login*"]}}],
        Actions=[{"Type": "redirect", "RedirectConfig": {
            "Host": "other.example", "StatusCode": "HTTP_302",
            # AWS fills these in, and the emulator does not.
            "Path": "/#{path}", "Port": "#{port}", "Protocol": "#{protocol}",
            "Query": "#{query}"}}]),
    "target": lambda c: c.elbv2.register_targets(
        TargetGroupArn=c.id("aws_lb_target_group"),
        Targets=[{"Id": c.id("aws_instance"), "Port": 80}]),
    "db_snapshot_share": lambda c: (
        c.rds.create_db_snapshot(DBInstanceIdentifier="main", DBSnapshotIdentifier="hand"),
        c.rds.modify_db_snapshot_attribute(
            DBSnapshotIdentifier="hand", AttributeName="restore", ValuesToAdd=["all"])),
    "cluster_snapshot_share": lambda c: (
        c.rds.create_db_cluster_snapshot(
            DBClusterIdentifier="main", DBClusterSnapshotIdentifier="hand"),
        c.rds.modify_db_cluster_snapshot_attribute(
            DBClusterSnapshotIdentifier="hand", AttributeName="restore", ValuesToAdd=[OTHER])),
    "db_role": lambda c: c.rds.add_role_to_db_instance(
        DBInstanceIdentifier="main", RoleArn=ROLE, FeatureName="s3Export"),
    "cluster_role": lambda c: c.rds.add_role_to_db_cluster(
        DBClusterIdentifier="main", RoleArn=ROLE, FeatureName="s3Export"),
    "lifecycle_hook": lambda c: c.autoscaling.put_lifecycle_hook(
        AutoScalingGroupName="main", LifecycleHookName="hand", HeartbeatTimeout=60,
        LifecycleTransition="autoscaling:EC2_INSTANCE_LAUNCHING", DefaultResult="CONTINUE"),
    "scheduled_action": lambda c: c.autoscaling.put_scheduled_update_group_action(
        AutoScalingGroupName="main", ScheduledActionName="hand", Recurrence="0 0 * * *",
        MaxSize=0),
}
# fmt: on
