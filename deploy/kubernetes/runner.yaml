# The flow runner and the report view share a pod, and with it the store's volume.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: causal-runner
spec:
  strategy: { type: Recreate }
  selector:
    matchLabels: { app: causal-runner }
  template:
    metadata:
      labels: { app: causal-runner }
    spec:
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, fsGroup: 10001 }
      containers:
        - name: runner
          image: causal-tasks:0.2.0
          args: [causal, serve, /config/causal.toml, --home, /home/causal/service]
          env:
            - name: PREFECT_SERVER_API_AUTH_STRING
              valueFrom: { secretKeyRef: { name: causal, key: auth-string } }
            - { name: PREFECT_API_URL, value: "http://causal-prefect:4200/api" }
            - { name: PREFECT_RUNNER_SERVER_ENABLE, value: "true" }
            - { name: CAUSAL_SCHEDULER, value: "tcp://causal-scheduler:8786" }
            - { name: CAUSAL_STORE, value: /store }
            - { name: CAUSAL_REPORTS_URL, value: "http://127.0.0.1:4201" } # as browsers reach it
          volumeMounts:
            - { name: config, mountPath: /config, readOnly: true }
            - { name: store, mountPath: /store }
          livenessProbe:
            exec: { command: [python, /app/healthy.py, "http://127.0.0.1:8080/health"] }
            initialDelaySeconds: 120
            timeoutSeconds: 10
          resources:
            requests: { cpu: "1", memory: 2Gi }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
        - name: reports
          image: causal-tasks:0.2.0
          args: [causal, reports, /store, --host, 0.0.0.0, --port, "4201"]
          env:
            - name: PREFECT_SERVER_API_AUTH_STRING
              valueFrom: { secretKeyRef: { name: causal, key: auth-string } }
          volumeMounts:
            - { name: store, mountPath: /store, readOnly: true }
          readinessProbe:
            httpGet: { port: 4201, path: /_health }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
      volumes:
        - { name: config, configMap: { name: causal-config } }
        - { name: store, persistentVolumeClaim: { claimName: causal-store } }
---
apiVersion: v1
kind: Service
metadata:
  name: causal-reports
spec:
  selector: { app: causal-runner }
  ports: [{ port: 4201 }]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: causal-store
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: { storage: 10Gi }
