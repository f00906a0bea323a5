global:
  scrape_interval: 5s
  evaluation_interval: 5s
rule_files: [../alerts/rules.yaml]
alerting:
  alertmanagers:
    - static_configs: [{targets: ["alertmanager:9093"]}]
scrape_configs:
  - job_name: foreshock
    static_configs: [{targets: ["foreshock:9464", "foreshock:8888"]}]
