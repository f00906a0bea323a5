package scorecard

import "github.com/foreshock/foreshock/internal/result"

// pages reports whether a warning wakes a person, by the critical alert's rule.
func pages(r *result.Entity) bool {
	seconds, forecast := r.Soonest()
	return r.Warning == "deadlock" || r.Warning == "crash_loop" || forecast && seconds < 3600
}
