# For .gitlab-ci.yml, with a pipeline schedule. Set the CI/CD variables TRUEUP_SOURCE (a wheel's URL,
# or a git URL with a commit), AWS_ROLE_ARN (see `trueup guardrails iam`) and TRUEUP_STORE, such as
# s3://acme-drift/trueup.db. The role must be able to read and write that store: see docs/ci.md.
drift:
  image: $DRIFT_IMAGE # any image with Python 3.11 or later, git, and OpenTofu or Terraform
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  id_tokens:
    AWS_ID_TOKEN:
      aud: sts.amazonaws.com
  variables:
    AWS_DEFAULT_REGION: eu-west-1
    AWS_WEB_IDENTITY_TOKEN_FILE: /tmp/aws-id-token
  before_script:
    - printf %s "$AWS_ID_TOKEN" > "$AWS_WEB_IDENTITY_TOKEN_FILE"
    - pip install --quiet "$TRUEUP_SOURCE"
  script:
    - trueup scan --fail-on high
