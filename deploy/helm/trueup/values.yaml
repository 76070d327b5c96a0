# See docs/deploy.md.

image:
  # Required. Build the image from the Dockerfile, and push it to your own registry.
  repository: ""
  tag: latest
  pullPolicy: IfNotPresent
  pullSecrets: []

# The text of trueup.yaml. Give it with `--set-file config=trueup.yaml`.
config: ""
# Or a ConfigMap of your own, with the key trueup.yaml.
existingConfigMap: ""

database:
  # Required. A Secret that holds a URL such as postgresql://trueup:PASSWORD@host/trueup.
  secret: ""
  key: url

# Variables for all three kinds of process, such as AWS_REGION.
env: {}

# It schedules, sends notices and answers HTTP. It plans no code.
server:
  replicas: 1
  serviceAccount:
    annotations: {}
  # Secrets whose keys become variables.
  secrets: []
  env: {}
  resources:
    requests: {cpu: 100m, memory: 384Mi}
    limits: {cpu: "1", memory: 1Gi}
  terminationGracePeriodSeconds: 30

# They plan the code, with credentials that can only read.
scans:
  replicas: 2
  serviceAccount:
    annotations: {}
  secrets: []
  env: {}
  resources:
    requests: {cpu: "1", memory: 2Gi, ephemeral-storage: 4Gi}
    limits: {cpu: "2", memory: 4Gi, ephemeral-storage: 20Gi}
  terminationGracePeriodSeconds: 60

# They alone can write. One that is stopped finishes its fixes first.
remedies:
  replicas: 1
  serviceAccount:
    annotations: {}
  secrets: []
  env: {}
  resources:
    requests: {cpu: 250m, memory: 1Gi, ephemeral-storage: 4Gi}
    limits: {cpu: "2", memory: 4Gi, ephemeral-storage: 20Gi}
  terminationGracePeriodSeconds: 1800

# Scale the scan workers on the depth of their queue. It needs KEDA in the cluster.
autoscaling:
  enabled: false
  minReplicas: 1
  maxReplicas: 10
  jobsPerWorker: 20

service:
  type: ClusterIP
  port: 80

ingress:
  enabled: false
  className: ""
  host: ""
  tlsSecret: ""
  annotations: {}
