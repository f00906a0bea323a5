version: 2
project_name: foreshock

builds:
  - main: ./cmd/foreshock
    env: [CGO_ENABLED=0]
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64]
    flags: [-trimpath]
    ldflags: [-s -w] # Go itself stamps the version, from the tag
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - files:
      - LICENSE
      - README.md
      - docs/*
      - otelcol-config/*
      - examples/alerts/*
      - examples/grafana/**/*
      - examples/kubernetes/*

checksum:
  name_template: checksums.txt

changelog:
  disable: true # CHANGELOG.md has it

release:
  github: {owner: foreshock, name: foreshock}
