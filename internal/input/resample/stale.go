package resample

import (
	"slices"

	"github.com/prometheus/common/model"
)

// dropStale removes what a query repeats of a subject that has gone without
// saying so, as those of cAdvisor and of OTLP do. It would pass for a standstill:
// nothing changes for just as long as the lookback, and then the series ends.
func dropStale(together []*Series) {
	var changed []model.Time
	for _, s := range together {
		for _, pair := range changes(s.Values) {
			changed = append(changed, pair.Timestamp)
		}
	}
	slices.Sort(changed)
	for _, s := range together {
		kept := s.Values[:0]
		for i, pair := range s.Values {
			if kept = append(kept, pair); i+1 < len(s.Values) && s.Values[i+1].Timestamp-pair.Timestamp == s.step {
				continue
			}
			after, _ := slices.BinarySearch(changed, pair.Timestamp+1)
			last := changed[after-1]
			if still := pair.Timestamp - last; still > lookback-2*s.step && still <= lookback {
				for kept[len(kept)-1].Timestamp > last && len(kept) > 1 {
					kept = kept[:len(kept)-1]
				}
			}
		}
		s.Values = kept
	}
}
