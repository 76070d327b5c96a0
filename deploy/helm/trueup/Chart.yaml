apiVersion: v2
name: trueup
description: Finds where a cloud has drifted from its infrastructure code.
type: application
version: 0.1.0
kubeVersion: ">=1.25.0-0"
