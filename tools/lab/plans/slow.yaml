# 10 faults that take half an hour or more, and 4 healthy runs of over an hour.
# docs/lab.md describes the settings.
concurrency: 30
stagger: 4s
training: 64m
normal: 63m
onset: {from: 3m, to: 5m}
course: {from: 35m, to: 43m}

services:
  - name: slow-17-g1
    program: shop
    jdk: 17
    flags: >-
      -XX:+UseG1GC -Xmx256m -XX:MaxMetaspaceSize=64m -XX:MaxDirectMemorySize=64m
      -Dsession.kb=48 -Dsession.seconds=90 -Dworkers=4 -Dworkers.max=24 -Dload.period=120
    load: 10
    cpu_limit: 0.25
    training_replicas: 4
    fatal: {leak: 195, slowdown: 42, classleak: 10000}
    runs: [normal, leak, slowdown, classleak]

  - name: slow-25-serial
    program: shop
    jdk: 25
    flags: >-
      -XX:+UseSerialGC -Xmx96m -XX:MaxMetaspaceSize=40m
      -Dsession.kb=24 -Dsession.seconds=45 -Dload.period=120
    load: 10
    cpu_limit: 0.25
    training_replicas: 4
    fatal: {deadlock: 140, directleak: 92}
    runs: [normal, deadlock, directleak]

  - name: slow-21-zgc
    program: shop
    jdk: 21
    flags: >-
      -XX:+UseZGC -XX:+ZGenerational -Xmx256m -XX:MaxMetaspaceSize=48m -XX:MaxDirectMemorySize=128m
      -Dload.period=120
    load: 10
    cpu_limit: 0.25
    training_replicas: 4
    fatal: {leak: 225, loop: 0.23}
    runs: [normal, leak, loop]

  - name: slow-17-calls
    program: shop
    jdk: 17
    flags: >-
      -XX:+UseG1GC -Xmx128m -XX:MaxMetaspaceSize=14m
      -Dconnections=20 -Ddependency.ms=20 -Dload.period=120
    load: 10
    cpu_limit: 0.25
    training_replicas: 4
    fatal: {connleak: 20, slowcall: 220, loaderleak: 1600}
    runs: [normal, connleak, slowcall, loaderleak]
