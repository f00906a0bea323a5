package scorecard

import (
	"math"
	"slices"
)

// Summary is a card's figures. One that does not apply is NaN.
type Summary struct {
	Faults, Caught, Misnamed, Paged int
	False, FalsePages               int
	Errors                          int     // missed, false and misnamed
	FalseRate, FalsePageRate        float64 // per 100 healthy JVM-days
	Recall                          float64
	RightCause                      float64 // of the faults caught
	LeadShare, ForecastError        float64 // medians
	Forecast, Failed                int     // faults with a forecast, of those that ended in failure

	// Average precision of the score, and then of each detector's.
	Precision, PrecisionByFault [scoreCount]float64
}

// Missed reports whether the fault had no warning.
func (o *Outcome) Missed() bool { return o.Named == "" }

// Misnamed reports whether the fault had a warning, but mostly of a wrong cause.
func (o *Outcome) Misnamed() bool { return !o.Missed() && !slices.Contains(o.Causes, o.Named) }

// Summarize works out the card's figures.
func (c *Card) Summarize() Summary {
	s := Summary{Faults: len(c.Faults), False: len(c.False)}
	var leads, forecasts []float64
	for _, o := range c.Faults {
		_, failure, _ := o.Period()
		s.Caught += count(!o.Missed())
		s.Misnamed += count(o.Misnamed())
		s.Paged += count(o.Paged)
		s.Failed += count(!failure.IsZero())
		if !math.IsNaN(o.LeadShare) {
			leads = append(leads, o.LeadShare)
		}
		if !math.IsNaN(o.ForecastError) {
			forecasts = append(forecasts, o.ForecastError)
		}
	}
	for _, e := range c.False {
		s.FalsePages += count(e.Paged)
	}
	s.Errors = s.Faults - s.Caught + s.False + s.Misnamed
	s.FalseRate, s.FalsePageRate = share(100*s.False, c.JVMDays), share(100*s.FalsePages, c.JVMDays)
	s.Recall, s.RightCause = share(s.Caught, float64(s.Faults)), share(s.Caught-s.Misnamed, float64(s.Caught))
	s.LeadShare, s.ForecastError, s.Forecast = Median(leads), Median(forecasts), len(forecasts)
	for i := range c.ranks {
		s.Precision[i], s.PrecisionByFault[i] = c.ranks[i].averagePrecision()
	}
	return s
}

func count(is bool) int {
	if is {
		return 1
	}
	return 0
}

func share(part int, whole float64) float64 {
	if whole == 0 {
		return math.NaN()
	}
	return float64(part) / whole
}

// Median returns NaN for no numbers. It reorders x.
func Median(x []float64) float64 {
	if len(x) == 0 {
		return math.NaN()
	}
	slices.Sort(x)
	return (x[(len(x)-1)/2] + x[len(x)/2]) / 2
}
