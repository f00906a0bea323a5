type: foreshock_promql
display_name: Foreshock PromQL Receiver
github_project: foreshock/foreshock

status:
  class: receiver
  stability:
    alpha: [metrics]
  disable_codecov_badge: true

tests:
  config:
    endpoint: http://127.0.0.1:0 # where no server can be
