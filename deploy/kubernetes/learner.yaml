apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: tellstream-learner
spec:
  # One learner is active at a time; another replica would stand by.
  replicas: 1
  serviceName: tellstream-learner
  selector:
    matchLabels: { app.kubernetes.io/name: tellstream-learner }
  template:
    metadata:
      labels: { app.kubernetes.io/name: tellstream-learner }
    spec:
      containers:
        - name: tellstream
          args: [learner, --data, /data]
          ports:
            - { name: http, containerPort: 9464 }
          volumeMounts:
            - { name: data, mountPath: /data }
          resources:
            requests: { cpu: 250m, memory: 512Mi }
            limits: { memory: 2Gi }
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 10Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: tellstream-learner
spec:
  clusterIP: None
  selector: { app.kubernetes.io/name: tellstream-learner }
  ports:
    - { name: http, port: 9464, targetPort: http }
