package distribution

import (
	"fmt"
	"io"
	"net"
	"strconv"
)

// Plan is the few choices that a built-in config is made from. An empty
// address leaves that server out.
type Plan struct {
	WatchJVMs          bool
	Prometheus         map[string]any // the foreshock_promql receiver's settings; nil leaves it out
	OTLPGRPC, OTLPHTTP string
	Metrics            string // serves the results
	Telemetry          string // serves the Collector's own metrics
	Connector          map[string]any
	LogLevel           string
}

// DefaultPlan is the sidecar as it runs with no flags.
func DefaultPlan() Plan {
	return Plan{
		WatchJVMs: true,
		OTLPGRPC:  "localhost:4317", OTLPHTTP: "localhost:4318",
		Metrics: "localhost:9464", Telemetry: "localhost:8888",
		Connector: map[string]any{},
		LogLevel:  "info",
	}
}

// ReadFrom turns the plan into a gateway whose only input is a Prometheus server.
func (p *Plan) ReadFrom(receiver map[string]any) {
	p.Prometheus, p.WatchJVMs, p.OTLPGRPC, p.OTLPHTTP = receiver, false, "", ""
	// A server holds all the replicas of whatever it scrapes.
	p.Connector["replicas"] = section{"sees_all": true}
}

// SkipBusyPorts leaves out the optional servers whose ports are taken, as they
// are beside another Collector, and says so on log.
func (p *Plan) SkipBusyPorts(log io.Writer) {
	for _, server := range []struct {
		purpose string
		address *string
	}{
		{"OTLP over gRPC", &p.OTLPGRPC},
		{"OTLP over HTTP", &p.OTLPHTTP},
		{"the Collector's own metrics", &p.Telemetry},
	} {
		if *server.address == "" {
			continue
		}
		if _, err := FreeAddress(*server.address); err != nil {
			fmt.Fprintf(log, "Going on without %s on %s: %v\n", server.purpose, *server.address, err)
			*server.address = ""
		}
	}
}

// FreeAddress checks that address can be listened on, and returns it with the
// port filled in if that was 0.
func FreeAddress(address string) (string, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

type section = map[string]any

// Config returns the plan as a Collector config.
func (p *Plan) Config() (map[string]any, error) {
	receivers, protocols := section{}, section{}
	var inputs []any
	if p.WatchJVMs {
		receivers["foreshock_jvm"], inputs = nil, append(inputs, "foreshock_jvm")
	}
	if p.Prometheus != nil {
		receivers["foreshock_promql"], inputs = p.Prometheus, append(inputs, "foreshock_promql")
	}
	for protocol, address := range map[string]string{"grpc": p.OTLPGRPC, "http": p.OTLPHTTP} {
		if address != "" {
			protocols[protocol] = section{"endpoint": address}
		}
	}
	if len(protocols) > 0 {
		receivers["otlp"], inputs = section{"protocols": protocols}, append(inputs, "otlp")
	}
	ownMetrics, err := p.ownMetrics()
	return section{
		"receivers":  receivers,
		"connectors": section{"foreshock": p.Connector},
		"exporters":  section{"foreshock_prometheus": section{"endpoint": p.Metrics}},
		"service": section{
			"telemetry": section{
				"logs":    section{"level": p.LogLevel, "disable_stacktrace": true, "disable_caller": true},
				"metrics": ownMetrics,
			},
			"pipelines": section{
				"metrics/in":  section{"receivers": inputs, "exporters": []any{"foreshock"}},
				"metrics/out": section{"receivers": []any{"foreshock"}, "exporters": []any{"foreshock_prometheus"}},
			},
		},
	}, err
}

func (p *Plan) ownMetrics() (section, error) {
	if p.Telemetry == "" {
		return section{"level": "none"}, nil
	}
	host, portText, err := net.SplitHostPort(p.Telemetry)
	if err != nil {
		return nil, err
	}
	port, err := strconv.Atoi(portText)
	prometheus := section{"host": host, "port": port}
	return section{"readers": []any{section{"pull": section{"exporter": section{"prometheus": prometheus}}}}}, err
}
