# For .github/workflows/. It expects trueup's repository as a submodule or checkout in
# .github/trueup; or name the action as OWNER/trueup/ci/github-action@COMMIT. Set the repository
# variables TRUEUP_STORE and PLAN_ROLE, a role that can plan and can read the store.
name: plan
on: pull_request

permissions:
  contents: read
  id-token: write
  pull-requests: write

concurrency: plan-${{ github.event.pull_request.number }}

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: opentofu/setup-opentofu@v1
        with:
          tofu_wrapper: false
      - uses: aws-actions/configure-aws-credentials@v4
        with:
          role-to-assume: ${{ vars.PLAN_ROLE }}
          aws-region: eu-west-1
      - working-directory: network
        run: |
          tofu init
          tofu plan -lock=false -out=plan.bin
          tofu show -json plan.bin > plan.json
      - uses: ./.github/trueup/ci/github-action
        with:
          plan: network/plan.json
        env:
          # The scheduled scan's store, such as s3://acme-drift/trueup.db. The gate only reads it.
          TRUEUP_STORE: ${{ vars.TRUEUP_STORE }}
