# For the Atlantis server's repos.yaml. The server needs trueup on its PATH, and TRUEUP_STORE,
# such as s3://acme-drift/trueup.db.
# Atlantis puts a step's output into its own comment, so the gate posts none.
repos:
  - id: /.*/
    workflow: trueup
workflows:
  trueup:
    plan:
      steps:
        - init
        - plan
        - show
        # The reviewer sees every live change that would be undone, and the plan still stands.
        - run: trueup gate "$SHOWFILE" || test $? -ge 2
    apply:
      steps:
        # Asked again, as a decision may be newer than the plan. A kept change stops the apply.
        - run: trueup gate "$SHOWFILE" || test $? -eq 2
        - apply
