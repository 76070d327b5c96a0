{{- range $kind := list "server" "scans" "remedies" }}
{{- $process := index $.Values $kind }}
{{- $name := printf "%s-%s" (include "trueup.name" $) $kind }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  labels: {{- include "trueup.labels" $ | nindent 4 }}
  annotations: {{- toYaml $process.serviceAccount.annotations | nindent 4 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- include "trueup.labels" $ | nindent 4 }}
spec:
  {{- if not (and (eq $kind "scans") $.Values.autoscaling.enabled) }}
  replicas: {{ $process.replicas }}
  {{- end }}
  # A new release migrates the store, which the old one can then no longer use.
  strategy:
    type: Recreate
  selector:
    matchLabels:
      {{- include "trueup.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $kind }}
  template:
    metadata:
      labels:
        {{- include "trueup.labels" $ | nindent 8 }}
        app.kubernetes.io/component: {{ $kind }}
      {{- with $process.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      # A plan runs the scanned code, which gets no way into the cluster.
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The pod's first process then reaps the providers that a killed engine leaves.
      shareProcessNamespace: true
      terminationGracePeriodSeconds: {{ $process.terminationGracePeriodSeconds }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      {{- with $.Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ . | quote }}
        {{- end }}
      {{- end }}
      {{- range $key, $value := pick $process "nodeSelector" "tolerations" "affinity" }}
      {{ $key }}: {{- toYaml $value | nindent 8 }}
      {{- end }}
      containers:
        - name: trueup
          image: "{{ required "set image.repository to where you pushed the image" $.Values.image.repository }}:{{ $.Values.image.tag }}"
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          workingDir: /estate
          {{- if eq $kind "server" }}
          args: [serve, --host, 0.0.0.0, --port, "8080", --work, none]
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 120
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          # /healthz fails while the database is away, which a restart would not mend.
          livenessProbe:
            tcpSocket: {port: http}
          {{- else }}
          args: [worker, --work, {{ $kind }}]
          {{- $beats := list "sh" "-c" "test -n \"$(find .trueup/heartbeat -mmin -2)\"" | toJson }}
          startupProbe:
            exec: {command: {{ $beats }}}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 120
          livenessProbe:
            exec: {command: {{ $beats }}}
            periodSeconds: 60
            timeoutSeconds: 10
            failureThreshold: 5
          {{- end }}
          env:
            - name: TRUEUP_STORE
              valueFrom:
                secretKeyRef:
                  name: {{ required "set database.secret to the Secret with PostgreSQL's URL" $.Values.database.secret | quote }}
                  key: {{ $.Values.database.key | quote }}
            {{- range $variable, $value := mergeOverwrite (dict) $.Values.env $process.env }}
            - {name: {{ $variable | quote }}, value: {{ $value | quote }}}
            {{- end }}
          {{- with $process.secrets }}
          envFrom:
            {{- range . }}
            - secretRef: {name: {{ . | quote }}}
            {{- end }}
          {{- end }}
          resources: {{- toYaml $process.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            # The whole folder, since a file that is mounted alone never sees a change.
            - {name: config, mountPath: /estate, readOnly: true}
            - {name: work, mountPath: /estate/.trueup}
            - {name: home, mountPath: /home/trueup}
            - {name: tmp, mountPath: /tmp}
            {{- with $process.volumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: config
          configMap:
            name: {{ $.Values.existingConfigMap | default (include "trueup.name" $) | quote }}
        - {name: work, emptyDir: {}}
        - {name: home, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        {{- with $process.volumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}
