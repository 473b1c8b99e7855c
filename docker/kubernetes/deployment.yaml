apiVersion: apps/v1
kind: Deployment
metadata:
  name: tensord
  labels: {app.kubernetes.io/name: tensord}
spec:
  # No replicas here: the autoscaler owns the count, and each apply would reset it.
  selector:
    matchLabels: {app.kubernetes.io/name: tensord}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app.kubernetes.io/name: tensord}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      # The 5 s drain, then up to --request-timeout for what is in flight.
      terminationGracePeriodSeconds: 45
      automountServiceAccountToken: false
      # A Service named tensord would inject TENSORD_* variables that are not options.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: tensord}
      containers:
        - name: tensord
          image: tensord:0.3.0
          # For a ConfigMap that is changed in place. The image has no shell to send SIGHUP from.
          env:
            - {name: TENSORD_WATCH, value: "true"}
          ports:
            - {name: http, containerPort: 8080}
          # tensord sizes its threads and --max-memory from the limits.
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {cpu: "2", memory: 2Gi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          # The port opens only once the pipelines are loaded.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 2
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 3
          volumeMounts:
            - {name: pipelines, mountPath: /etc/tensord/pipelines, readOnly: true}
      volumes:
        - name: pipelines
          # kustomization.yaml adds the hash to this name.
          configMap: {name: tensord-pipelines}
