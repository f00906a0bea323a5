# docker compose up --build
#
# A real JVM starts to leak after three minutes. Foreshock warns of it, and the
# alert reaches Alertmanager, before the heap runs out.
#
#   status page   http://localhost:9464     Prometheus    http://localhost:9090
#   Grafana       http://localhost:3000     Alertmanager  http://localhost:9093
name: foreshock

services:
  shop:
    image: eclipse-temurin:21-jdk
    user: "65532:65532" # Foreshock's, so that it may read the JVM
    init: true
    command: [bash, /examples/compose/shop.sh]
    volumes:
      - ..:/examples:ro
      - ./passwd:/etc/passwd:ro # a JVM whose user has no entry publishes no counters

  foreshock:
    build: ../..
    pid: service:shop
    command: [--config, /etc/foreshock/demo.yaml]
    volumes: ["./foreshock.yaml:/etc/foreshock/demo.yaml:ro"]
    ports: ["127.0.0.1:9464:9464"]

  prometheus:
    image: prom/prometheus:v3.5.0
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../alerts:/etc/alerts:ro
    ports: ["127.0.0.1:9090:9090"]

  alertmanager:
    image: prom/alertmanager:v0.28.1
    volumes: ["../alerts/alertmanager.yaml:/etc/alertmanager/alertmanager.yml:ro"]
    ports: ["127.0.0.1:9093:9093"]

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/foreshock/foreshock-fleet.json
    volumes:
      - ../grafana/provisioning:/etc/grafana/provisioning:ro
      - ../grafana/dashboards:/etc/grafana/dashboards/foreshock:ro
    ports: ["127.0.0.1:3000:3000"]
