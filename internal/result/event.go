package result

import (
	"time"

	"github.com/foreshock/foreshock/internal/verdict"
	"github.com/foreshock/foreshock/topology"
)

// Event says that an entity's warning began, changed its cause or ended.
// History has events too. A warning ends when its entity stops reporting to this
// collector, even if another has taken it over. Events are not stored, so across
// a restart of the collector one may be repeated or missing.
type Event struct {
	Entity topology.Entity
	Time   time.Time // by the data's clock
	// From is None for a warning that began, and To for one that ended.
	From, To verdict.Cause
}
