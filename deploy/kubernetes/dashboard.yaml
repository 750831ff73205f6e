apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: tellstream-dashboard
spec:
  # Several agree through Kafka, but each would post every alert to a webhook.
  replicas: 1
  serviceName: tellstream-dashboard
  selector:
    matchLabels: { app.kubernetes.io/name: tellstream-dashboard }
  template:
    metadata:
      labels: { app.kubernetes.io/name: tellstream-dashboard }
    spec:
      containers:
        - name: tellstream
          args: [serve, --host, 0.0.0.0, --port, "8000", --data, /data]
          env:
            - name: TELLSTREAM_PUBLISH_TOKEN
              valueFrom:
                secretKeyRef: { name: tellstream-tokens, key: publish }
            - name: TELLSTREAM_MODERATE_TOKEN
              valueFrom:
                secretKeyRef: { name: tellstream-tokens, key: moderate }
          ports:
            - { name: http, containerPort: 8000 }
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
  name: tellstream-dashboard
spec:
  selector: { app.kubernetes.io/name: tellstream-dashboard }
  ports:
    - { name: http, port: 8000, targetPort: http }
