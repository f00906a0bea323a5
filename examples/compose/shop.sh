#!/usr/bin/env bash
# Runs the example service, makes it leak after three minutes, and starts it
# again whenever it has run out of memory.
set -eu
port=${PORT:-8080}
classes=$(mktemp -d)
javac -d "$classes" "$(dirname "$0")"/../faulty-service/*.java

while true; do
  java -Xmx128m -XX:+UseG1GC -Dotel.service.name=shop -cp "$classes" FaultyService "$port" &
  sleep 180
  echo "Starting a leak"
  exec 3<>"/dev/tcp/127.0.0.1/$port"
  printf 'POST /fault/leak?rate=0.5 HTTP/1.0\r\nContent-Length: 0\r\n\r\n' >&3
  cat <&3 >/dev/null
  wait || true
done
