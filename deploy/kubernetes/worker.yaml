apiVersion: apps/v1
kind: Deployment
metadata:
  name: tellstream-worker
spec:
  # A worker uses one core, and keeps its state in Kafka. More workers than partitions stand idle.
  replicas: 2
  # An old worker cannot take over a partition whose state a new one has migrated.
  strategy: { type: Recreate }
  selector:
    matchLabels: { app.kubernetes.io/name: tellstream-worker }
  template:
    metadata:
      labels: { app.kubernetes.io/name: tellstream-worker }
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: tellstream-worker }
      containers:
        - name: tellstream
          args: [worker]
          ports:
            - { name: http, containerPort: 9464 }
          resources:
            requests: { cpu: 500m, memory: 512Mi }
            limits: { memory: 2Gi }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tellstream-worker
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: tellstream-worker }
