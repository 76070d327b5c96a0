{{- if .Values.autoscaling.enabled }}
{{- $name := printf "%s-scans" (include "trueup.name" .) }}
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: {{ $name }}
  labels: {{- include "trueup.labels" . | nindent 4 }}
spec:
  secretTargetRef:
    - parameter: connection
      name: {{ .Values.database.secret | quote }}
      key: {{ .Values.database.key | quote }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: {{ $name }}
  labels: {{- include "trueup.labels" . | nindent 4 }}
spec:
  scaleTargetRef:
    name: {{ $name }}
  minReplicaCount: {{ .Values.autoscaling.minReplicas }}
  maxReplicaCount: {{ .Values.autoscaling.maxReplicas }}
  triggers:
    - type: postgresql
      authenticationRef:
        name: {{ $name }}
      metadata:
        query: SELECT count(*) FROM jobs WHERE lane <> 'remedies' AND state IN ('queued', 'running')
        targetQueryValue: {{ .Values.autoscaling.jobsPerWorker | quote }}
{{- end }}
