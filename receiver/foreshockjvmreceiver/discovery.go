package foreshockjvmreceiver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"go.uber.org/zap"

	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/process"
)

// maxRest is the most discoveries that an unreadable JVM sits out. An attempt
// reads its whole memory map, and most problems last.
const maxRest = 15

// discover adds new JVMs, and tries again those that cannot be read.
func (s *jvmScraper) discover(ctx context.Context) {
	found, err := s.finder.NewJVMs()
	if err != nil {
		s.logger.Error("Cannot list processes", zap.Error(err))
	}
	if len(found) > 0 {
		// A JVM that has just ended must free its name for its successor.
		s.keepTargets(isRunning)
	}
	// Where names collide, the oldest JVM keeps the plain one.
	slices.SortFunc(found, func(a, b process.JVM) int {
		return cmp.Or(a.Started().Compare(b.Started()), cmp.Compare(a.PID(), b.PID()))
	})
	for _, jvm := range found {
		s.targets = append(s.targets, &target{process: jvm})
	}
	s.keepTargets(func(t *target) bool { return t.perf != nil || s.tryAttach(ctx, t) })
}

// tryAttach returns false if the JVM turns out not to be wanted.
func (s *jvmScraper) tryAttach(ctx context.Context, t *target) bool {
	if t.rest > 0 {
		t.rest--
		return true
	}
	err := t.attach()
	if err != nil {
		t.failures++
		t.rest = min(t.failures/4, maxRest)
		// A JVM in its first moments looks like one with no hsperfdata.
		if t.failures == 1 {
			return true
		}
	}
	// Check afterwards, because a JVM that ends meanwhile leaves misleading answers.
	if !t.named && (!s.name(t) || !isRunning(t)) {
		return false
	}
	if err != nil {
		s.telemetry.failed(ctx, problemOf(err).reason)
		s.setProblem(t, err)
		return true
	}
	t.failures, t.problem = 0, problem{}
	s.logger.Info("Watching a JVM", zap.String("workload", t.identity.Workload), zap.Int("pid", t.process.PID()))
	return true
}

// name gives a JVM its identity, and reports whether it is wanted.
func (s *jvmScraper) name(t *target) bool {
	if !t.identify(s.host) {
		s.logger.Debug("Skipping a Java tool", zap.Int("pid", t.process.PID()))
		return false
	}
	for _, other := range s.targets {
		if other.named {
			t.identity.SetApartFrom(other.identity)
		}
	}
	if !s.config.wants(t.identity.Workload) {
		s.logger.Debug("Skipping a JVM that is not included", zap.String("workload", t.identity.Workload), zap.Int("pid", t.process.PID()))
		return false
	}

	pod := t.identity.Pod
	sharesPod := slices.ContainsFunc(s.targets, func(other *target) bool {
		return other.instance == pod.Name && other.identity.Pod.Namespace == pod.Namespace
	})
	if t.instance = pod.Name; pod.Name == "" || sharesPod {
		t.instance = fmt.Sprintf("%s:%d", cmp.Or(pod.Name, s.hostname), t.process.PID())
	}
	t.resource, t.named = newResource(t, s.hostname), true
	return true
}

// setProblem logs a problem once, not at every attempt.
func (s *jvmScraper) setProblem(t *target, err error) {
	p := problemOf(err)
	if p == t.problem {
		return
	}
	t.problem = p
	s.logger.Warn("Cannot read a JVM: "+p.advice,
		zap.String("workload", t.identity.Workload), zap.Int("pid", t.process.PID()),
		zap.String("reason", p.reason), zap.String("error", err.Error()))
}

func isRunning(t *target) bool {
	_, err := t.process.Usage()
	return !errors.Is(err, process.ErrGone)
}
