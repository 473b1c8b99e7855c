apiVersion: v1
kind: Service
metadata:
  name: tensord
  labels: {app.kubernetes.io/name: tensord}
spec:
  selector: {app.kubernetes.io/name: tensord}
  ports:
    - {name: http, port: 8080, targetPort: http, appProtocol: http}
