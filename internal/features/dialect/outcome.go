package dialect

import (
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
)

// What became of a request.
const (
	probe     = "probe" // a health check or a scrape, which is no load
	served    = "served"
	failed    = "failed"     // through the server's fault
	servedRPC = "served RPC" // as the HTTP server under gRPC saw it
	failedRPC = "failed RPC"
)

var (
	httpRoute  = attributes("uri", "http.route")
	httpMethod = attributes("method", "http.request.method", "http.method")
	httpStatus = attributes("status", "http.response.status_code", "http.status_code")

	rpcService = attributes("rpc.service", "grpc_service", "grpc.method", "rpc.method", "exported_service", "service")
	rpcStatus  = attributes("rpc.grpc.status_code", "rpc.response.status_code", "statusCode", "grpc.status_code", "grpc.status", "grpc_code", "code")
)

func httpOutcome(attrs pcommon.Map) string {
	route := strings.Trim(text(attrs, httpRoute), "/")
	status, ok := first(attrs, httpStatus)
	fault := ok && (status.Int()/100 == 5 || strings.HasPrefix(status.Str(), "5"))
	switch rpc := isRPCPath(route); {
	case rpc && isRPCProbe(route), isProbePath(route) && isRead(text(attrs, httpMethod)):
		return probe
	case rpc && fault:
		return failedRPC
	case rpc:
		return servedRPC
	case fault:
		return failed
	}
	return served
}

func isRead(method string) bool { return method == "" || method == "GET" || method == "HEAD" }

// isProbePath reports whether a route is a well-known one for health checks or
// scrapes, under any context path. A context path has no variables, so
// patients/{id}/health is a real route.
func isProbePath(route string) bool {
	switch route {
	case "live", "ready", "alive", "started", "startup": // ordinary words anywhere else
		return true
	}
	for rest := route; rest != ""; {
		var segment string
		segment, rest, _ = strings.Cut(rest, "/")
		switch segment {
		case "actuator":
			return true
		case "q": // Quarkus
			if next, _, _ := strings.Cut(rest, "/"); next == "health" || next == "metrics" {
				return true
			}
		case "health", "healthz", "healthcheck", "health-check", "health_check", "_health", "livez", "readyz", "startupz",
			"liveness", "readiness", "ping", "metrics", "prometheus":
			if isProbeDetail(rest) {
				return true
			}
		default:
			if strings.HasPrefix(segment, "{") || strings.HasPrefix(segment, ":") {
				return false
			}
		}
	}
	return false
}

func isProbeDetail(path string) bool {
	switch path {
	case "", "*", "**", "{*path}", "live", "ready", "started", "startup", "check", "base", "vendor", "application":
		return true
	}
	return false
}

// isRPCPath reports whether a route has gRPC's form, package.Service/Method.
func isRPCPath(route string) bool {
	service, method, _ := strings.Cut(route, "/")
	dot := strings.LastIndexByte(service, '.')
	return dot > 0 && isCapitalised(service[dot+1:]) && method != "" && !strings.Contains(method, "/")
}

func isCapitalised(word string) bool { return word != "" && 'A' <= word[0] && word[0] <= 'Z' }

func isRPCProbe(service string) bool {
	return strings.HasPrefix(service, "grpc.health.") || strings.HasPrefix(service, "grpc.reflection.") || strings.HasPrefix(service, "grpc.channelz.")
}

func rpcOutcome(attrs pcommon.Map) string {
	if isRPCProbe(text(attrs, rpcService)) {
		return probe
	}
	if status, ok := first(attrs, rpcStatus); ok && serverFaults[status.AsString()] {
		return failed
	}
	return served
}

// serverFaults are the gRPC codes that OpenTelemetry's conventions hold against the server.
var serverFaults = map[string]bool{
	"2": true, "UNKNOWN": true, "Unknown": true,
	"4": true, "DEADLINE_EXCEEDED": true, "DeadlineExceeded": true,
	"12": true, "UNIMPLEMENTED": true, "Unimplemented": true,
	"13": true, "INTERNAL": true, "Internal": true,
	"14": true, "UNAVAILABLE": true, "Unavailable": true,
	"15": true, "DATA_LOSS": true, "DataLoss": true,
}
