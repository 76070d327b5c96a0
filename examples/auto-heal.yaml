# A trueup.yaml that heals open ports and cosmetic drift, and leaves the rest to people.
# The first matching rule decides. A finding with several changes takes its most cautious remedy.
# Whatever a rule says, automation makes no harmful change, and none whose direction is unknown
# unless the rule names its type and attribute.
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

  - name: put tags and descriptions back
    match: { kind: changed, category: cosmetic }
    remedy: auto

remedies:
  max_per_run: 5
