// Package promqltest is a stand-in for a Prometheus server, for the failures
// that a real one cannot be made to have on cue.
package promqltest

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/common/model"
)

// Server holds one JVM that has used half a core for ever, sampled every Step.
// Change its fields under its lock.
type Server struct {
	sync.Mutex
	Now     time.Time
	Token   string        // the bearer token that it wants, if any
	Longest time.Duration // the longest range that it will load, unless 0
	Down    bool
	Query   string // the latest range selector
}

// Step is the time between samples.
const Step = 15 * time.Second

var rangeOf = regexp.MustCompile(`\[(\d+)ms\]$`)

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.Lock()
	defer s.Unlock()
	answer := func(data any) { _ = json.NewEncoder(w).Encode(map[string]any{"status": "success", "data": data}) }
	span := rangeOf.FindStringSubmatch(r.FormValue("query"))
	switch {
	case s.Down:
		w.WriteHeader(http.StatusBadGateway)
	case s.Token != "" && r.Header.Get("Authorization") != "Bearer "+s.Token:
		w.WriteHeader(http.StatusUnauthorized)
	case r.URL.Path == "/api/v1/label/__name__/values":
		answer([]string{"go_goroutines", "jvm_cpu_time_seconds_total", "queue_depth"})
	case r.URL.Path != "/api/v1/query":
		w.WriteHeader(http.StatusNotFound)
	case span == nil:
		answer(map[string]any{"resultType": "scalar", "result": model.Scalar{Timestamp: model.TimeFromUnixNano(s.Now.UnixNano())}})
	default:
		s.Query = r.FormValue("query")
		ms, _ := strconv.Atoi(span[1])
		end, _ := strconv.ParseFloat(r.FormValue("time"), 64)
		if length := time.Duration(ms) * time.Millisecond; s.Longest != 0 && length > s.Longest {
			w.WriteHeader(http.StatusUnprocessableEntity)
			_ = json.NewEncoder(w).Encode(map[string]string{"status": "error", "errorType": "execution", "error": "too many samples"})
			return
		}
		answer(map[string]any{"resultType": "matrix", "result": samples(int64(end*1000)-int64(ms), int64(end*1000))})
	}
}

func samples(from, to int64) model.Matrix {
	stream := &model.SampleStream{Metric: model.Metric{"__name__": "jvm_cpu_time_seconds_total", "job": "shop", "instance": "a:80"}}
	for ms, step := from, Step.Milliseconds(); (ms/step+1)*step <= to; {
		ms = (ms/step + 1) * step
		stream.Values = append(stream.Values, model.SamplePair{Timestamp: model.Time(ms), Value: model.SampleValue(ms) / 2000})
	}
	return model.Matrix{stream}
}
