package foreshockpromqlreceiver

import (
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componentstatus"
	"go.uber.org/zap"

	"github.com/foreshock/foreshock/internal/input/promql"
)

// A condition is what keeps the receiver from seeing everything, as it is logged.
type condition string

const (
	fine    condition = ""
	failing condition = "Cannot read from Prometheus; will keep trying"
	partial condition = "Going on with partial answers from Prometheus"
	empty   condition = "Prometheus has no recent JVM, container or node metrics; docs/inputs.md lists those that are recognised"
)

// status tells of changes in the log and in the component's status.
type status struct {
	host   component.Host
	logger *zap.Logger

	condition condition
	delay     time.Duration // as last logged
}

func (s *status) set(c condition, cause error) {
	switch c {
	case s.condition:
	case fine:
		s.logger.Info("Reading from Prometheus again")
		componentstatus.ReportStatus(s.host, componentstatus.NewEvent(componentstatus.StatusOK))
	default:
		s.logger.Warn(string(c), zap.Error(cause))
		componentstatus.ReportStatus(s.host, componentstatus.NewRecoverableErrorEvent(cause))
	}
	s.condition = c
}

// noteLateness logs a delay beyond the usual, and again whenever it has doubled.
func (s *status) noteLateness(f *promql.Follower) {
	const usual = promql.Overlap / 2
	if f.Delay <= usual {
		s.delay = 0
	} else if f.Delay > 2*s.delay {
		s.delay = f.Delay
		s.logger.Info("Prometheus stores some samples late, so polls reach further back", zap.Duration("delay", f.Delay.Round(time.Second)))
	}
	if len(f.Lost) > 0 {
		s.logger.Info("Some jobs have ended, or their samples are stored too late to be read",
			zap.Strings("jobs", f.Lost), zap.Duration("longest_delay", promql.MaxDelay))
	}
}
