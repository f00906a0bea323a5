apiVersion: v2
name: foreshock
description: Warns before a JVM or container fails, and recommends replica counts
type: application
version: 0.1.0
appVersion: 0.1.0
home: https://github.com/foreshock/foreshock
keywords: [opentelemetry, prometheus, jvm, anomaly-detection, autoscaling]
