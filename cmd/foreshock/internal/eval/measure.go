package eval

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/scorecard"
	"github.com/foreshock/foreshock/internal/verdict"
)

// Outcome is how a method did on one run. A number that does not apply is NaN.
//
// As in the LSTM paper, a warning between a fault's onset and its deadline is
// a hit, and any warning before the onset or in a healthy run is false.
type Outcome struct {
	Service, File, Scenario string
	Threshold               float64

	Table         bool          // it has labelled rows, not one fault
	Cause         verdict.Cause // of the fault, if it has one
	Named         verdict.Cause // the cause shown longest during the fault; none on a miss
	LeadSeconds   float64       // from the first warning to the deadline
	LeadShare     float64       // that over the time from onset to deadline
	FalseWarnings int           // how many began
	Healthy       time.Duration
	HealthyPeak   float32 // the highest score in that time

	// ForecastErrors holds the relative error of each forecast of exhaustion in
	// the second half of a leak, and 1 for each sample there without one.
	ForecastErrors   []float64
	AveragePrecision float64
}

func (r *run) judge(moments []moment) Outcome {
	o := Outcome{File: r.file, Scenario: r.scenario, Table: r.labels != nil, Cause: r.cause, LeadSeconds: math.NaN(), LeadShare: math.NaN()}
	deadline, shown := r.deadline(), map[verdict.Cause]int{}
	var ranked []labelled
	for i, m := range moments {
		faulty := r.labels[m.at.UnixNano()] || (r.cause != verdict.None && !m.at.Before(r.onset))
		if faulty && !o.Table && m.at.After(deadline) {
			break
		}
		ranked = append(ranked, labelled{m.score, faulty})
		warned := m.warning != verdict.None
		switch {
		case !faulty:
			o.HealthyPeak = max(o.HealthyPeak, m.score)
			if i > 0 {
				o.Healthy += m.at.Sub(moments[i-1].at)
			}
			if warned && (i == 0 || moments[i-1].warning == verdict.None) {
				o.FalseWarnings++
			}
		case warned && !o.Table:
			if len(shown) == 0 {
				o.LeadSeconds = deadline.Sub(m.at).Seconds()
				o.LeadShare = o.LeadSeconds / deadline.Sub(r.onset).Seconds()
			}
			if shown[m.warning]++; shown[m.warning] > shown[o.Named] {
				o.Named = m.warning
			}
		}
		if left := r.failure.Sub(m.at).Seconds(); r.cause == verdict.HeapLeak && left > 0 && left < m.at.Sub(r.onset).Seconds() {
			miss := math.Abs(m.exhaustion-left) / left
			if math.IsNaN(miss) {
				miss = 1
			}
			o.ForecastErrors = append(o.ForecastErrors, miss)
		}
	}
	o.AveragePrecision = averagePrecision(ranked)
	return o
}

type labelled struct {
	score  float32
	faulty bool
}

// averagePrecision is the precision at each distinct score, weighted by the
// recall gained there. It reorders ranked.
func averagePrecision(ranked []labelled) float64 {
	slices.SortFunc(ranked, func(a, b labelled) int { return cmp.Compare(b.score, a.score) })
	var sum, hits, counted float64
	for i, l := range ranked {
		if l.faulty {
			hits++
		}
		if i+1 == len(ranked) || ranked[i+1].score != l.score {
			sum, counted = sum+(hits-counted)*hits/float64(i+1), hits
		}
	}
	return sum / hits
}

// Summary is a method's figures over several runs. One that does not apply is NaN.
type Summary struct {
	Faults, Caught, RightCause int
	FalseRuns                  int // runs with a false warning
	Precision, Recall, FScore  float64
	LeadShare, LeadSeconds     float64 // medians over the faults caught
	FalsePerDay                float64 // of healthy time
	ForecastError              float64 // the median
	AveragePrecision           float64 // the mean over runs that have a fault
}

// Summarize pools outcomes.
func Summarize(outcomes []Outcome) (s Summary) {
	var shares, seconds, forecasts []float64
	var falseWarnings, days, precisions, ranked float64
	for _, o := range outcomes {
		falseWarnings, days = falseWarnings+float64(o.FalseWarnings), days+o.Healthy.Hours()/24
		forecasts = append(forecasts, o.ForecastErrors...)
		if !math.IsNaN(o.AveragePrecision) {
			precisions, ranked = precisions+o.AveragePrecision, ranked+1
		}
		if o.FalseWarnings > 0 && !o.Table {
			s.FalseRuns++
		}
		if o.Cause != verdict.None {
			s.Faults++
		}
		if o.Named != verdict.None {
			s.Caught, shares, seconds = s.Caught+1, append(shares, o.LeadShare), append(seconds, o.LeadSeconds)
			if o.Named == o.Cause {
				s.RightCause++
			}
		}
	}
	caught := float64(s.Caught)
	s.Precision, s.Recall = caught/float64(s.Caught+s.FalseRuns), caught/float64(s.Faults)
	s.FScore = 2 * caught / float64(s.Caught+s.FalseRuns+s.Faults)
	s.LeadShare, s.LeadSeconds, s.ForecastError = scorecard.Median(shares), scorecard.Median(seconds), scorecard.Median(forecasts)
	s.FalsePerDay, s.AveragePrecision = falseWarnings/days, precisions/ranked
	return s
}
