"""The AWS calls, IAM actions and DynamoDB table that tag repair uses."""
