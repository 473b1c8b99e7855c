apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - autoscaler.yaml
  - deployment.yaml
  - disruption-budget.yaml
  - service.yaml
# The ConfigMap's name ends in a hash of its files. A change therefore starts a rollout. To have the running pods
# reload instead, add `disableNameSuffixHash: true` to generatorOptions.
configMapGenerator:
  - name: tensord-pipelines
    # The pod sees these in one folder, so a constant's file sits beside its pipeline.
    files:
      - pipelines/genres.json
      - pipelines/genres.txt
generatorOptions:
  labels: {app.kubernetes.io/name: tensord}
