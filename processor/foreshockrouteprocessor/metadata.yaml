type: foreshock_route
display_name: Foreshock Route Processor
github_project: foreshock/foreshock

status:
  class: processor
  stability:
    alpha: [metrics]
  disable_codecov_badge: true
