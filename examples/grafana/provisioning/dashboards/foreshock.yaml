apiVersion: 1
providers:
  - name: foreshock
    folder: Foreshock
    type: file
    options:
      path: /etc/grafana/dashboards/foreshock
