// Package promqltest is a stand-in for Prometheus and the servers with its API,
// for the failures that a real one cannot be made to have on cue.
package promqltest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/common/model"
)

// Step is the time between samples.
const Step = 15 * time.Second

// Kind is whose ways a Server has.
type Kind string

// The kinds.
const (
	Prometheus Kind = ""
	// Thanos refuses a query when a store is down, or warns if partial_response is true.
	Thanos Kind = "Thanos"
	// VictoriaMetrics has a vector for time(), limits a query's length, keeps
	// duplicates, and marks a partial answer with isPartial.
	VictoriaMetrics Kind = "VictoriaMetrics"
	// Google takes one exact metric name. This one also refuses parameters that it does not know.
	Google Kind = "Google"
)

// Series has grown by a half each second for ever, and is sampled every Step.
type Series struct {
	Name, Job string
	Late      time.Duration // how long after its time a sample is stored
	Until     time.Time     // when it ended, unless zero
	StoreDown bool
}

// CPU is the series of a JVM that uses half a core.
func CPU(job string) Series { return Series{Name: "jvm_cpu_time_seconds_total", Job: job} }

// Server answers queries. Once it is in use, change its fields with Change.
type Server struct {
	sync.Mutex
	Kind   Kind
	Now    time.Time
	Series []Series // nil is CPU("shop")

	Authorization string        // the header that it wants, if any
	Longest       time.Duration // the longest range that it will load, unless 0
	MostSeries    int           // in one answer, unless 0
	TooMuch       int           // the status for a query past those limits; 422 unless set
	Down          bool
	Overloaded    bool // every query for samples gets status 503
	Throttle      int  // how many more queries for samples get status 429

	Query  string          // the latest range selector
	Ranges []time.Duration // of all queries for samples
}

// Change calls change under the server's lock.
func (s *Server) Change(change func()) {
	s.Lock()
	defer s.Unlock()
	change()
}

var rangeSelector = regexp.MustCompile(`^\{__name__(=~?)("[^"]*").*\}\[(\d+)ms\]$`)

type object = map[string]any

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.Lock()
	defer s.Unlock()
	if s.Series == nil {
		s.Series = []Series{CPU("shop")}
	}
	now := model.TimeFromUnixNano(s.Now.UnixNano())
	switch query := r.FormValue("query"); {
	case s.Down:
		w.WriteHeader(http.StatusBadGateway)
	case s.Authorization != "" && r.Header.Get("Authorization") != s.Authorization:
		w.WriteHeader(http.StatusUnauthorized)
	case s.Kind == Google && r.Form.Has("partial_response"):
		refuse(w, http.StatusBadRequest, "unknown parameter")
	case r.URL.Path == "/api/v1/label/__name__/values":
		names := []string{"go_goroutines", "queue_depth", "target_info"}
		for _, series := range s.Series {
			names = append(names, series.Name)
		}
		reply(w, answer{Data: slices.Compact(slices.Sorted(slices.Values(names)))})
	case r.URL.Path != "/api/v1/query":
		w.WriteHeader(http.StatusNotFound)
	case query != "time()":
		s.serveSamples(w, r)
	case s.Kind == VictoriaMetrics:
		const latencyOffset = 30
		reply(w, answer{Data: object{"resultType": "vector", "result": model.Vector{{Timestamp: now, Value: model.SampleValue(now.Unix() - latencyOffset)}}}})
	default:
		reply(w, answer{Data: object{"resultType": "scalar", "result": model.Scalar{Timestamp: now}}})
	}
}

func (s *Server) serveSamples(w http.ResponseWriter, r *http.Request) {
	s.Query = r.FormValue("query")
	parts := rangeSelector.FindStringSubmatch(s.Query)
	pattern, _ := strconv.Unquote(parts[2])
	ms, _ := strconv.ParseInt(parts[3], 10, 64)
	seconds, _ := strconv.ParseFloat(r.FormValue("time"), 64)
	length, end, names := time.Duration(ms)*time.Millisecond, int64(seconds*1000), regexp.MustCompile("^(?:"+pattern+")$")
	s.Ranges = append(s.Ranges, length)

	matrix := model.Matrix{}
	for _, series := range s.Series {
		if names.MatchString(series.Name) && !series.StoreDown {
			matrix = append(matrix, s.samples(series, end-ms, end))
		}
	}
	found := answer{Data: object{"resultType": "matrix", "result": matrix}}
	partial := slices.ContainsFunc(s.Series, func(series Series) bool { return series.StoreDown })
	switch {
	case s.Throttle > 0:
		s.Throttle--
		w.Header().Set("Retry-After", "1")
		refuse(w, http.StatusTooManyRequests, "too many outstanding requests")
	case s.Overloaded:
		refuse(w, http.StatusServiceUnavailable, "unavailable")
	case s.Kind == Google && parts[1] == "=~":
		refuse(w, http.StatusBadRequest, "=~ is an unsupported matchtype for the __name__ label")
	case s.Kind == VictoriaMetrics && len(s.Query) > 16384:
		refuse(w, http.StatusUnprocessableEntity, "too long query")
	case s.Longest != 0 && length > s.Longest, s.MostSeries != 0 && len(matrix) > s.MostSeries:
		refuse(w, cmp.Or(s.TooMuch, http.StatusUnprocessableEntity), "too much")
	case !partial:
		reply(w, found)
	case s.Kind == VictoriaMetrics && r.FormValue("deny_partial_response") == "1":
		refuse(w, http.StatusServiceUnavailable, "a storage node is unavailable")
	case s.Kind == VictoriaMetrics:
		found.IsPartial = true
		reply(w, found)
	case s.Kind == Thanos && r.FormValue("partial_response") == "false":
		refuse(w, http.StatusUnprocessableEntity, "a store is unavailable")
	default: // as Prometheus does when a remote read fails
		found.Warnings = []string{"a store is unavailable"}
		reply(w, found)
	}
}

func (s *Server) samples(series Series, from, to int64) *model.SampleStream {
	stream := &model.SampleStream{Metric: model.Metric{"__name__": model.LabelValue(series.Name), "job": model.LabelValue(series.Job), "instance": "a:80"}}
	to = min(to, s.Now.Add(-series.Late).UnixMilli(), cmp.Or(series.Until, s.Now).UnixMilli())
	for ms, step := from, Step.Milliseconds(); (ms/step+1)*step <= to; {
		ms = (ms/step + 1) * step
		pair := model.SamplePair{Timestamp: model.Time(ms), Value: model.SampleValue(ms) / 2000}
		if stream.Values = append(stream.Values, pair); s.Kind == VictoriaMetrics {
			stream.Values = append(stream.Values, pair)
		}
	}
	return stream
}

type answer struct {
	Status    string   `json:"status"`
	IsPartial bool     `json:"isPartial,omitempty"`
	Data      any      `json:"data"`
	Warnings  []string `json:"warnings,omitempty"`
}

func reply(w http.ResponseWriter, a answer) {
	a.Status = "success"
	_ = json.NewEncoder(w).Encode(a)
}

func refuse(w http.ResponseWriter, status int, message string) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(object{"status": "error", "errorType": fmt.Sprint(status), "error": message})
}
