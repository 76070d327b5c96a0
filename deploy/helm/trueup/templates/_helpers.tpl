{{/* The start of every object's name. It leaves room for the longest suffix, "-remedies". */}}
{{- define "trueup.name" -}}
{{- $name := ternary .Release.Name (printf "%s-trueup" .Release.Name) (contains "trueup" .Release.Name) -}}
{{- $name | trunc 54 | trimSuffix "-" -}}
{{- end -}}

{{- define "trueup.selector" -}}
app.kubernetes.io/name: trueup
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "trueup.labels" -}}
{{ include "trueup.selector" . }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}
