# A trueup.yaml that heals open ports and minor drift, and leaves IAM and scaling to people.
# The first matching rule decides. A finding with several changes takes its most cautious remedy.
rules:
  - name: IAM takes two people
    match: { category: identity }
    remedy: two-person

  - name: people decide about scaling and cost
    match: { category: [capacity, cost] }
    remedy: manual

  - name: close ingress that is open to the world
    match:
      resource_type: [aws_security_group, aws_default_security_group]
      attribute: ingress
      world_open: true
    remedy: auto

  - name: heal minor drift
    match:
      kind: changed
      category: [cosmetic, other]
      severity: [low, medium]
    remedy: auto

remedies:
  max_per_run: 5
