// Package generate lists everything that `make generate` writes. The
// generators live in this module so that users do not build their dependencies.
package generate

//go:generate go tool msgp -unexported -io=false -tests=false -file ../../model-store/wire.go -o ../../model-store/wire_gen.go
//go:generate go tool msgp -unexported -io=false -tests=false -file ../../model-store/demand_wire.go -o ../../model-store/demand_wire_gen.go
//go:generate go tool mdatagen ../../connector/foreshockconnector/metadata.yaml
//go:generate go tool mdatagen ../../exporter/foreshockprometheusexporter/metadata.yaml
//go:generate go tool mdatagen ../../processor/foreshockrouteprocessor/metadata.yaml
//go:generate go tool mdatagen ../../receiver/foreshockjvmreceiver/metadata.yaml
//go:generate go tool mdatagen ../../receiver/foreshockpromqlreceiver/metadata.yaml
//go:generate go run ./kernels -out ../../internal/kernel/avx2_gen.s -stubs ../../internal/kernel/avx2_gen.go -pkg kernel
//go:generate go run ./dashboards ../../examples/grafana/dashboards
//go:generate go run ./reference ../..
