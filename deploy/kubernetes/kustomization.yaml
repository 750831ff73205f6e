# kubectl apply -k deploy/kubernetes, after setting the image and the brokers here. See docs/deploy.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: tellstream

images:
  - name: tellstream
    newName: tellstream
    newTag: 0.2.0

configMapGenerator:
  - name: tellstream-settings
    literals:
      - TELLSTREAM_KAFKA=kafka.kafka.svc:9092
      - TELLSTREAM_PARTITIONS=12

resources:
  - namespace.yaml
  - worker.yaml
  - learner.yaml
  - dashboard.yaml

patches:
  - path: pod.yaml
    target:
      kind: Deployment|StatefulSet
