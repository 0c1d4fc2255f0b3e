# Needs the Dask operator, which names the scheduler's service causal-scheduler.
apiVersion: kubernetes.dask.org/v1
kind: DaskCluster
metadata:
  name: causal
spec:
  scheduler:
    spec:
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true }
      containers:
        - name: scheduler
          image: causal-tasks:0.2.0
          args: [dask, scheduler, --port, "8786", --dashboard-address, ":8787"]
          ports:
            - { name: tcp-comm, containerPort: 8786 }
            - { name: http-dashboard, containerPort: 8787 }
          readinessProbe:
            httpGet: { port: http-dashboard, path: /health }
          resources:
            requests: { cpu: 500m, memory: 1Gi }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
    service:
      type: ClusterIP
      selector:
        dask.org/cluster-name: causal
        dask.org/component: scheduler
      ports:
        - { name: tcp-comm, port: 8786, targetPort: tcp-comm }
        - { name: http-dashboard, port: 8787, targetPort: http-dashboard }
  worker:
    replicas: 2
    spec:
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true }
      containers:
        - name: worker
          image: causal-tasks:0.2.0
          args: [dask, worker, --name, $(DASK_WORKER_NAME), --nthreads, "2", --no-dashboard]
          resources:
            requests: { cpu: "2", memory: 4Gi }
            limits: { memory: 4Gi }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
---
# A scheduler runs whatever it is sent, so only its own pods, the runner and the operator reach it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: causal-dask
spec:
  podSelector:
    matchLabels: { dask.org/cluster-name: causal }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { dask.org/cluster-name: causal }
        - podSelector:
            matchLabels: { app: causal-runner }
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: dask-operator }
