# 41 faults that take minutes, and 16 healthy runs. docs/lab.md describes the settings.
concurrency: 30
stagger: 4s
training: 15m
normal: 10m
onset: {from: 3m, to: 5m}
course: {from: 3m, to: 7m}

services:
  - name: shop-17-g1
    program: shop
    jdk: 17
    flags: >-
      -XX:+UseG1GC -Xmx256m -XX:MaxMetaspaceSize=64m -XX:MaxDirectMemorySize=64m
      -Dsession.kb=32 -Dsession.seconds=90 -Dworkers=4 -Dworkers.max=24
    load: 15
    cpu_limit: 0.25
    training_replicas: 1
    fatal: {leak: 195, loop: 0.23, deadlock: 290, poolhang: 24, slowdown: 28, classleak: 10000}
    runs: [leak, loop, classleak, surge, poolhang, slowdown, deadlock, fullgc, warmcache]

  - name: shop-25-serial
    program: shop
    jdk: 25
    flags: >-
      -XX:+UseSerialGC -Xmx96m -XX:MaxMetaspaceSize=40m
      -Dsession.kb=16 -Dsession.seconds=45 -Dworkers=16 -Dpoolhang.monitor=true
    load: 15
    cpu_limit: 0.25
    training_replicas: 1
    fatal: {leak: 70, loop: 0.23, deadlock: 140, poolhang: 16, classleak: 6000, directleak: 92}
    runs: [deadlock, directleak, warmcache, leak, loop, poolhang, classleak, surge]

  - name: shop-21-zgc
    program: shop
    jdk: 21
    flags: >-
      -XX:+UseZGC -XX:+ZGenerational -Xmx256m -XX:MaxMetaspaceSize=48m -XX:MaxDirectMemorySize=128m
    load: 15
    cpu_limit: 0.25
    training_replicas: 1
    fatal: {leak: 225, loop: 0.23, deadlock: 400, slowdown: 25, classleak: 7400, directleak: 128}
    runs: [slowdown, fullgc, leak, directleak, classleak, deadlock, normal, loop]

  - name: shop-8-parallel
    program: shop
    jdk: 8
    flags: >-
      -XX:+UseParallelGC -Xmx192m -XX:MaxMetaspaceSize=40m -XX:MaxDirectMemorySize=48m
      -Dsession.kb=24 -Dsession.seconds=90 -Dworkers=8 -Dworkers.max=32
    load: 15
    cpu_limit: 0.25
    training_replicas: 1
    fatal: {leak: 125, deadlock: 250, poolhang: 32, slowdown: 28, classleak: 5200, directleak: 48}
    runs: [normal, poolhang, slowdown, deadlock, leak, classleak, directleak, warmcache, surge]

  - name: shop-25-g1
    program: shop
    jdk: 25
    flags: >-
      -XX:+UseG1GC -Xmx512m -XX:MaxMetaspaceSize=64m -XX:MaxDirectMemorySize=96m
      -Dworkers=24 -Dpoolhang.monitor=true
    load: 15
    cpu_limit: 0.25
    training_replicas: 1
    fatal: {leak: 490, loop: 0.23, poolhang: 24, slowdown: 28, classleak: 10000, directleak: 96}
    runs: [classleak, leak, poolhang, loop, surge, directleak, slowdown, fullgc]

  # These two have a connection pool and a dependency. A third of their metaspace is in use when healthy.
  - name: shop-17-calls
    program: shop
    jdk: 17
    flags: >-
      -XX:+UseG1GC -Xmx128m -XX:MaxMetaspaceSize=14m
      -Dconnections=10 -Ddependency.ms=20
    load: 10
    cpu_limit: 0.25
    training_replicas: 1
    fatal: {connleak: 10, slowcall: 220, loaderleak: 1600}
    runs: [connleak, slowcall, loaderleak, surge]

  - name: shop-8-calls
    program: shop
    jdk: 8
    flags: >-
      -XX:+UseParallelGC -Xmx128m -XX:MaxMetaspaceSize=20m
      -Dconnections=20 -Ddependency.ms=50 -Dworkers=4 -Dworkers.max=32
    load: 15
    cpu_limit: 0.25
    training_replicas: 1
    fatal: {connleak: 20, slowcall: 190, loaderleak: 2000}
    runs: [loaderleak, normal, connleak, slowcall]

  - name: opensearch
    program: opensearch
    jdk: 21
    # The optimising compiler alone would keep a core busy for minutes.
    flags: >-
      -XX:+UseG1GC -Xms256m -Xmx256m -XX:G1ReservePercent=25 -XX:InitiatingHeapOccupancyPercent=30
      -XX:MaxMetaspaceSize=128m -XX:MaxDirectMemorySize=128m -XX:TieredStopAtLevel=1
    load: 2
    cpu_limit: 0.4
    training_replicas: 1
    fatal: {leak: 205, loop: 0.36, deadlock: 310, classleak: 8800, directleak: 126}
    runs: [leak, deadlock, surge, loop, classleak, directleak, normal]
