# Two nodes that hand their calls over when they stop. Needs Kubernetes 1.30 or newer, a Postgres server,
# and a Secret named ringfence: see docs/deploying.md.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ringfence
spec:
  replicas: 2
  # A new node is ready before an old one drains, so that its calls have somewhere to go.
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  selector:
    matchLabels: { app: ringfence }
  template:
    metadata:
      labels: { app: ringfence }
    spec:
      # The preStop pause, DRAIN_SECONDS and 20 s more.
      terminationGracePeriodSeconds: 145
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: ringfence }
      containers:
        - name: ringfence
          image: registry.example.com/ringfence:0.1.0
          args: [serve, bank]
          envFrom:
            - secretRef: { name: ringfence }
          env:
            - { name: HOST, value: 0.0.0.0 }
            - { name: PORT, value: "3000" }
            - { name: DATA_DIR, value: /data }
            - { name: DRAIN_SECONDS, value: "120" }
            # Named here so that a pod cannot start without them, on a database or a token of its own.
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: { name: ringfence, key: DATABASE_URL }
            - name: ADMIN_TOKEN
              valueFrom:
                secretKeyRef: { name: ringfence, key: ADMIN_TOKEN }
          ports:
            - { name: http, containerPort: 3000 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            # A draining node refuses new calls, so the proxies get time to drop it before SIGTERM.
            preStop:
              sleep: { seconds: 5 }
          # No limit on CPU: a throttled process is heard as gaps in the audio.
          resources:
            requests: { cpu: "1", memory: 1Gi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
      volumes:
        - { name: data, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata:
  name: ringfence
spec:
  selector: { app: ringfence }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: ringfence
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: ringfence }
