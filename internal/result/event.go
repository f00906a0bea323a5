package result

import (
	"time"

	"github.com/foreshock/foreshock/internal/verdict"
	"github.com/foreshock/foreshock/topology"
)

// Event says that an entity's warning began, changed its cause or ended.
type Event struct {
	Entity topology.Entity
	Time   time.Time // by the data's clock
	// From is None for a warning that began, and To for one that ended.
	From, To verdict.Cause
}
