# Prefect's server, on the PostgreSQL database that the secret names.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: causal-prefect
spec:
  strategy: { type: Recreate }
  selector:
    matchLabels: { app: causal-prefect }
  template:
    metadata:
      labels: { app: causal-prefect }
    spec:
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true }
      containers:
        - name: prefect
          image: causal-tasks:0.2.0
          args: [prefect, server, start, --host, 0.0.0.0, --port, "4200"]
          env:
            - name: PREFECT_SERVER_API_AUTH_STRING
              valueFrom: { secretKeyRef: { name: causal, key: auth-string } }
            - name: PREFECT_SERVER_DATABASE_CONNECTION_URL
              valueFrom: { secretKeyRef: { name: causal, key: database-url } }
            - { name: PREFECT_SERVER_API_CSRF_PROTECTION_ENABLED, value: "true" }
            - { name: PREFECT_SERVER_CORS_ALLOWED_ORIGINS, value: "" }
            - { name: PREFECT_SERVER_UI_API_URL, value: /api }
          readinessProbe:
            httpGet: { port: 4200, path: /api/ready }
          resources:
            requests: { cpu: 500m, memory: 1Gi }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
---
apiVersion: v1
kind: Service
metadata:
  name: causal-prefect
spec:
  selector: { app: causal-prefect }
  ports: [{ port: 4200 }]
