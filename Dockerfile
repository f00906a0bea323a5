FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY . .
ARG TARGETOS TARGETARCH
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags='-s -w' -o /out/foreshock ./cmd/foreshock \
    && mkdir /out/state

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/foreshock /usr/local/bin/foreshock
COPY --from=build --chown=65532:65532 /out/state /var/lib/foreshock
COPY otelcol-config/gateway.yaml otelcol-config/sidecar.yaml /etc/foreshock/
# A container's loopback is out of everyone's reach, so the configs listen on all its addresses.
ENV FORESHOCK_HOST=0.0.0.0 STATE_DIRECTORY=/var/lib/foreshock
# A number, so that Kubernetes can check runAsNonRoot.
USER 65532:65532
EXPOSE 4317 4318 9464
ENTRYPOINT ["/usr/local/bin/foreshock"]
CMD ["--config", "/etc/foreshock/gateway.yaml"]
