package features

// Stats counts what an Extractor has seen since it was made.
type Stats struct {
	Accepted  uint64              // points that were used
	Unrelated uint64              // metrics whose name no dialect knows
	Skipped   [ReasonCount]uint64 // points of known metrics that were not used, by reason
	Entities  int                 // entities held now
}

// Reason says why a point was skipped.
type Reason uint8

// The reasons.
const (
	NonFinite       Reason = iota // NaN or infinite
	NoRecordedValue               // flagged as stale
	Undefined                     // negative, or zero where that means "no limit" or "not yet"
	Unsupported                   // a level sent as deltas, or a type that does not suit the name
	NoTime                        // no timestamp, and no clock to take one from
	Future                        // too far ahead of the time of arrival
	Duplicate                     // as old as the series' latest point
	Late                          // older than that, or its sample had already left
	Reset                         // a counter started again, so the point is only a new baseline
	OverLimit                     // too many sources, workloads, or series in one source; or too long a name

	// ReasonCount is the number of reasons.
	ReasonCount
)

var reasonNames = [ReasonCount]string{
	NonFinite: "non_finite", NoRecordedValue: "no_recorded_value", Undefined: "undefined",
	Unsupported: "unsupported", NoTime: "no_time", Future: "future", Duplicate: "duplicate",
	Late: "late", Reset: "reset", OverLimit: "over_limit",
}

func (r Reason) String() string { return reasonNames[r] }

// usable stands in for a Reason when there is nothing wrong with a point.
const usable = ReasonCount

func (s *Stats) count(r Reason) {
	if r == usable {
		s.Accepted++
	} else {
		s.Skipped[r]++
	}
}
