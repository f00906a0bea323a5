package dialect

import (
	"math"

	"github.com/foreshock/foreshock/internal/sample"
)

// Slot is a quantity that series add up to: a sample.Feature, or one of the
// constants below.
type Slot uint8

// The slots that are not features.
const (
	Uptime    = Slot(sample.FeatureCount) + iota // seconds
	StartTime                                    // seconds since 1970
	Desired                                      // replicas
	Ready                                        // replicas

	cpuShare // of the processors available
	periods
	throttledPeriods
	unreadable

	// SlotCount is the number of slots.
	SlotCount
)

// Totals holds one number per slot, NaN where it is absent.
type Totals [SlotCount]float64

// Features returns the features, including those that follow from other slots.
func (t *Totals) Features() sample.Values {
	v := sample.Values(t[:sample.FeatureCount])
	if !v.Has(sample.CPU) {
		v[sample.CPU] = t[cpuShare] * v[sample.CPUCount]
	}
	if t[periods] > 0 {
		v[sample.Throttled] = min(t[throttledPeriods]/t[periods], 1)
	} else if t[periods] == 0 { // an idle container is given no periods
		v[sample.Throttled] = 0
	}
	for f := range v {
		if math.IsInf(v[f], 0) {
			v[f] = math.NaN()
		}
	}
	return v
}
