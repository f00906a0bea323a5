package main

import (
	"io"
	"math"
	"strconv"
	"time"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/pipeline"
	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/replicas"
	"github.com/foreshock/foreshock/topology"
)

// A view is one of the tables that replay can show.
type view struct {
	// open writes the header, and returns what to call with each sample's result.
	open    func(io.Writer, *pipeline.Pipeline) (*table, func(*result.Entity))
	seesAll bool // the input is taken to hold every replica
}

var views = map[string]view{
	"scores": {open: showScores},
	"advice": {open: showAdvice, seesAll: true},
}

func showScores(w io.Writer, _ *pipeline.Pipeline) (*table, func(*result.Entity)) {
	out := newEntityTable(w, "state", "score", "lstm", "rbm", "kmeans", "warning", "top_feature", "exhaustion_seconds", "urgent")
	return out, func(r *result.Entity) {
		var scores [1 + detectors.AlgorithmCount]string
		if r.State == result.Scoring {
			scores[0] = score(r.Score)
			for d, s := range r.Detectors {
				scores[1+d] = score(s)
			}
		}
		var top, exhaustion, urgent string
		if r.Urgent {
			urgent = "1"
		}
		if len(r.Features) > 0 {
			top = text(r.Features[0].Name)
		}
		if seconds, ok := r.Soonest(); ok {
			exhaustion = number(math.Round(seconds))
		}
		out.writeEntity(r.Time, r.ID, string(r.State), scores[0], scores[1], scores[2], scores[3], string(r.Warning), top, exhaustion, urgent)
	}
}

func showAdvice(w io.Writer, p *pipeline.Pipeline) (*table, func(*result.Entity)) {
	out := newTable(w, "workload", "current", "recommended", "reason")
	p.OnAdvice = func(id topology.Workload, advice replicas.Advice, at time.Time) {
		recommended := ""
		if advice.Recommended > 0 {
			recommended = strconv.Itoa(advice.Recommended)
		}
		out.write(at, id, []string{text(id.Name)}, []string{strconv.Itoa(advice.Current), recommended, string(advice.Reason)})
	}
	return out, func(*result.Entity) {}
}
