{{- if not .Values.existingConfigMap }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "trueup.name" . }}
  labels: {{- include "trueup.labels" . | nindent 4 }}
data:
  trueup.yaml: {{ required "give trueup.yaml with --set-file config=trueup.yaml" .Values.config | toJson }}
{{- end }}
