"""A model of an organisation in which several owners share a cloud. It imports nothing of trueup.

Two accounts each have a role `app` and, in each of two regions, a repository `shop`. The platform
team's code holds them all. Policies on them come from that code, from another team's state in the
same bucket, from a stack, or from the console.
"""
