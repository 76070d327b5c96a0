# Include this file, and extend the job:
#
#   drift-gate:
#     extends: .trueup-gate
#     needs: [plan] # a job whose artifacts hold the plan
#     variables: {TRUEUP_PLAN: network/plan.json}
#
# Set the CI/CD variables TRUEUP_SOURCE (a wheel's URL, or a git URL with a commit) and
# TRUEUP_STORE, such as s3://acme-drift/trueup.db, with AWS credentials that can read it. For the
# comment, set GITLAB_TOKEN to a token with the `api` scope: a job's own token cannot write notes.
.trueup-gate:
  image: python:3.12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    TRUEUP_PLAN: plan.json
  before_script:
    - pip install --quiet "trueup[postgres] @ $TRUEUP_SOURCE"
  script:
    - trueup gate "$TRUEUP_PLAN" ${GITLAB_TOKEN:+--comment-on "$CI_MERGE_REQUEST_IID"}
