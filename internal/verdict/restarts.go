package verdict

import "time"

// Restarts notices a crash loop. Unlike a Judge, it outlives each process of
// its entity. Its zero value is ready.
type Restarts struct {
	Latest [3]time.Time // newest first
}

// Add notes a restart.
func (r *Restarts) Add(at time.Time) {
	r.Latest = [3]time.Time{at, r.Latest[0], r.Latest[1]}
}

// Looping reports whether three restarts have come in quick succession, the
// last of them not long ago.
func (r *Restarts) Looping(now time.Time) bool {
	const (
		succession = 15 * time.Minute // Kubernetes backs off for up to 5 minutes
		outlasted  = 10 * time.Minute
	)
	return r.Latest[0].Sub(r.Latest[2]) < succession && !r.Latest[2].IsZero() && now.Sub(r.Latest[0]) < outlasted
}
