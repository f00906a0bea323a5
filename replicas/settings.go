package replicas

import (
	"errors"
	"fmt"
	"time"
)

// Settings is the scaling policy.
type Settings struct {
	// SeesAll promises that every replica of a workload reports here. Without
	// it there is advice only where the cluster's replica count is known.
	SeesAll bool `mapstructure:"sees_all"`
	// Target is the share of its capacity that each replica should use.
	Target float64 `mapstructure:"target"`
	// CPUPerReplica is a replica's capacity in cores. Zero means its CPU
	// request, or else its limit.
	CPUPerReplica float64 `mapstructure:"cpu_per_replica"`
	Min           int     `mapstructure:"min"`
	Max           int     `mapstructure:"max"`
	// ShrinkAfter is how long demand must stay low before the count falls.
	ShrinkAfter time.Duration `mapstructure:"shrink_after"`
}

// DefaultSettings returns the default policy.
func DefaultSettings() Settings {
	return Settings{Target: 0.7, Min: 1, Max: 1000, ShrinkAfter: 5 * time.Minute}
}

// Validate names each wrong setting and what is allowed.
func (s Settings) Validate() error {
	var errs []error
	if !(s.Target > 0 && s.Target <= 1) {
		errs = append(errs, fmt.Errorf("target is %v; it must be above 0 and at most 1, such as 0.7 for 70%%", s.Target))
	}
	if !(s.CPUPerReplica >= 0) {
		errs = append(errs, fmt.Errorf("cpu_per_replica is %v; it must be a number of cores, or 0 to use the CPU request or limit", s.CPUPerReplica))
	}
	if s.Min < 1 {
		errs = append(errs, fmt.Errorf("min is %d; it must be at least 1", s.Min))
	}
	if s.Max < s.Min {
		errs = append(errs, fmt.Errorf("max is %d; it must be at least min, which is %d", s.Max, s.Min))
	}
	if s.ShrinkAfter < 0 {
		errs = append(errs, fmt.Errorf("shrink_after is %v; it must not be negative", s.ShrinkAfter))
	}
	return errors.Join(errs...)
}
