package replicas

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/foreshock/foreshock/replicas/regress"
	"github.com/foreshock/foreshock/topology"
)

// Method is a way to get from demand to a count.
type Method string

// The methods.
const (
	Forecasting Method = "forecast"
	Reactive    Method = "reactive"  // present demand alone
	Published   Method = "published" // ADApt's: cores predicted from memory
)

// The signals that need no series of the user's.
const (
	CPU      = "cpu"
	Requests = "requests"
)

// Settings is the scaling policy.
type Settings struct {
	// SeesAll promises that every replica of a workload reports here. Without
	// it there is advice only where the cluster's replica count is known.
	SeesAll bool `mapstructure:"sees_all"`
	// Method is empty to follow the preset.
	Method Method `mapstructure:"method"`
	// Regressor is empty to use whichever validates best.
	Regressor regress.Kind `mapstructure:"regressor"`
	// Controllers lists the kinds of workload that get advice, which may be any
	// Kubernetes kinds. One whose kind is unknown gets it too.
	Controllers []string `mapstructure:"controllers"`

	// Target is the share of its capacity that a replica should use at the
	// expected demand.
	Target float64 `mapstructure:"target"`
	// Min is the lowest count that is advised.
	Min int `mapstructure:"min"`
	// Max is the highest count that is advised.
	Max int `mapstructure:"max"`
	// Signal is what measures demand: cpu, requests or a custom series.
	Signal string `mapstructure:"signal"`
	// PerReplica is how much of a signal other than CPU fills one replica.
	// Zero means that it is worked out from the CPU that the signal costs.
	PerReplica float64 `mapstructure:"per_replica"`
	// CPUPerReplica is a replica's capacity in cores. Zero means its CPU
	// request, or else its limit.
	CPUPerReplica float64 `mapstructure:"cpu_per_replica"`
	// Backlog names a custom series of waiting work.
	Backlog string `mapstructure:"backlog"`
	// StartUp is how long a new replica takes to be useful.
	StartUp time.Duration `mapstructure:"start_up"`
	// ShrinkAfter is the least time that demand must stay low before the count falls.
	ShrinkAfter time.Duration `mapstructure:"shrink_after"`

	// Workloads holds exceptions, by name, "namespace/name" or
	// "cluster/namespace/name". The more exact one wins.
	Workloads map[string]Override `mapstructure:"workloads"`

	enabled *bool
}

// Override is one workload's settings. What it leaves out is inherited.
type Override struct {
	// Enabled turns advice on or off, whatever the workload's controller.
	Enabled       *bool          `mapstructure:"enabled"`
	Method        *Method        `mapstructure:"method"`
	Target        *float64       `mapstructure:"target"`
	Min           *int           `mapstructure:"min"`
	Max           *int           `mapstructure:"max"`
	Signal        *string        `mapstructure:"signal"`
	PerReplica    *float64       `mapstructure:"per_replica"`
	CPUPerReplica *float64       `mapstructure:"cpu_per_replica"`
	Backlog       *string        `mapstructure:"backlog"`
	StartUp       *time.Duration `mapstructure:"start_up"`
	ShrinkAfter   *time.Duration `mapstructure:"shrink_after"`
}

// DefaultSettings returns the default policy.
func DefaultSettings() Settings {
	return Settings{
		Controllers: slices.Clone(scalableKinds),
		Target:      0.7, Min: 1, Max: 1000, Signal: CPU, StartUp: 2 * time.Minute, ShrinkAfter: 5 * time.Minute,
	}
}

// For returns the settings of one workload whose cluster is unknown.
func (s Settings) For(namespace, name string) Settings {
	return s.with(s.Workloads[name]).with(s.Workloads[namespace+"/"+name])
}

// ForWorkload returns the settings of one workload.
func (s Settings) ForWorkload(w topology.Workload) Settings {
	everywhere := s.For(w.Namespace, w.Name)
	if w.Cluster == "" {
		return everywhere
	}
	return everywhere.with(s.Workloads[w.String()])
}

func (s Settings) with(o Override) Settings {
	s.Workloads, s.enabled = nil, cmp.Or(o.Enabled, s.enabled)
	if o.Signal != nil && *o.Signal != s.Signal {
		s.Signal, s.PerReplica = *o.Signal, 0 // that was in the other signal's unit
	}
	replace(&s.Method, o.Method)
	replace(&s.Target, o.Target)
	replace(&s.Min, o.Min)
	replace(&s.Max, o.Max)
	replace(&s.PerReplica, o.PerReplica)
	replace(&s.CPUPerReplica, o.CPUPerReplica)
	replace(&s.Backlog, o.Backlog)
	replace(&s.StartUp, o.StartUp)
	replace(&s.ShrinkAfter, o.ShrinkAfter)
	return s
}

func replace[T any](setting, by *T) {
	if by != nil {
		*setting = *by
	}
}

func (s *Settings) advises(controller string) bool {
	if s.enabled != nil {
		return *s.enabled
	}
	return controller == "" || slices.Contains(s.Controllers, controller)
}

// Validate names each wrong setting and what is allowed.
func (s Settings) Validate() error {
	if err := s.check(); err != nil {
		return err // every workload would inherit it
	}
	var errs []error
	for _, key := range slices.Sorted(maps.Keys(s.Workloads)) {
		if w := parseWorkload(key); w.Name == "" || strings.Contains(key, "*") {
			errs = append(errs, fmt.Errorf("workloads has %q; each must be one workload's name, namespace/name or cluster/namespace/name", key))
		} else if err := s.ForWorkload(w).check(); err != nil {
			errs = append(errs, fmt.Errorf("workload %s: %w", key, err))
		}
	}
	return errors.Join(errs...)
}

// parseWorkload reads a key from its end, since a cluster's name may have slashes, as an ARN does.
func parseWorkload(key string) topology.Workload {
	parts := strings.Split(key, "/")
	n := len(parts)
	if n == 1 {
		return topology.Workload{Name: key}
	}
	return topology.Workload{Cluster: strings.Join(parts[:n-2], "/"), Namespace: parts[n-2], Name: parts[n-1]}
}

func (s Settings) check() error {
	var errs []error
	require := func(ok bool, format string, args ...any) {
		if !ok {
			errs = append(errs, fmt.Errorf(format, args...))
		}
	}
	methods := []Method{Forecasting, Reactive, Published}
	require(s.Method == "" || slices.Contains(methods, s.Method), "method is %q; it must be one of %q", s.Method, methods)
	require(s.Regressor == "" || slices.Contains(regress.Kinds, s.Regressor),
		"regressor is %q; it must be one of %q, or left out to use the best", s.Regressor, regress.Kinds)
	for _, c := range s.Controllers {
		errs = append(errs, checkController(c))
	}
	require(s.Target > 0 && s.Target <= 1, "target is %v; it must be above 0 and at most 1, such as 0.7 for 70%%", s.Target)
	require(s.Min >= 1, "min is %d; it must be at least 1", s.Min)
	require(s.Max >= s.Min, "max is %d; it must be at least min, which is %d", s.Max, s.Min)
	require(s.Signal != "", "signal is empty; it must be %s, %s or the name of a custom series", CPU, Requests)
	require(s.PerReplica >= 0 && !math.IsInf(s.PerReplica, 0),
		"per_replica is %v; it must be an amount of the signal, or 0 to work it out from CPU", s.PerReplica)
	require(s.PerReplica == 0 || s.Signal != CPU, "per_replica is for signals other than cpu; set signal too, or use cpu_per_replica")
	require(s.CPUPerReplica >= 0 && !math.IsInf(s.CPUPerReplica, 0),
		"cpu_per_replica is %v; it must be a number of cores, or 0 to use the CPU request or limit", s.CPUPerReplica)
	require(s.StartUp == 0 || (s.StartUp >= time.Second && s.StartUp <= time.Hour),
		"start_up is %v; it must be 0, or from 1s to 1h, written with its unit", s.StartUp)
	require(s.ShrinkAfter == 0 || (s.ShrinkAfter >= time.Millisecond && s.ShrinkAfter <= 24*time.Hour),
		"shrink_after is %v; it must be 0, or from 1ms to 24h, written with its unit", s.ShrinkAfter)
	return errors.Join(errs...)
}

// capacity returns how much demand fills one replica, and where that came from.
func (s *Settings) capacity(o *Observation) (float64, Reason) {
	switch {
	case s.PerReplica > 0:
		return 1, PerReplica
	case s.CPUPerReplica > 0:
		return s.CPUPerReplica, CPUPerReplica
	case o.Request > 0:
		return o.Request, CPURequest
	case o.Limit > 0:
		return o.Limit, CPULimit
	default:
		return 0, CapacityUnknown
	}
}
