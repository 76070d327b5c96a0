# For .github/workflows/. Set the repository variables TRUEUP_SOURCE (a wheel's URL, or a git URL
# with a commit), SCANNER_ROLE (see `trueup guardrails iam`) and TRUEUP_STORE, such as
# s3://acme-drift/trueup.db. The role must be able to read and write that store: see docs/ci.md.
name: drift
on:
  schedule:
    - cron: "17 */6 * * *"
  workflow_dispatch:

permissions:
  actions: read # the SARIF upload needs this in a private repository
  contents: read
  id-token: write
  security-events: write

concurrency: drift

env:
  TRUEUP_STORE: ${{ vars.TRUEUP_STORE }}

jobs:
  scan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: opentofu/setup-opentofu@v1
        with:
          tofu_wrapper: false
      - uses: aws-actions/configure-aws-credentials@v4
        with:
          role-to-assume: ${{ vars.SCANNER_ROLE }}
          aws-region: eu-west-1
      - run: pipx install "$SOURCE"
        env:
          SOURCE: ${{ vars.TRUEUP_SOURCE }}
      - run: trueup scan --fail-on high --format sarif > drift.sarif
      # A scan that finds drift fails the job, and that is when the rest matters most.
      - if: ${{ !cancelled() }}
        run: trueup findings --format markdown >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: drift.sarif
