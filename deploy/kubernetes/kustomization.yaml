apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: causal
resources:
  - dask.yaml
  - prefect.yaml
  - runner.yaml
images:
  - name: causal-tasks
    newName: causal-tasks # where you pushed the image
    newTag: 0.2.0
configMapGenerator:
  - name: causal-config
    files: [causal.toml]
