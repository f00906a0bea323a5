package foreshockjvmreceiver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.uber.org/zap"

	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/confine"
	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/metadata"
	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/process"
)

// jvmScraper reads every known JVM at each tick, and now and then looks for more.
// The controller calls it from one goroutine at a time.
type jvmScraper struct {
	config    *Config
	logger    *zap.Logger
	telemetry telemetry
	host      confine.Root
	hostname  string

	finder       process.Finder
	discoveredAt time.Time
	targets      []*target
}

func newScraper(config *Config, settings component.TelemetrySettings) (*jvmScraper, error) {
	builder, err := metadata.NewTelemetryBuilder(settings)
	if err != nil {
		return nil, err
	}
	return &jvmScraper{config: config, logger: settings.Logger, telemetry: telemetry{builder}, host: confine.Root(config.RootPath)}, nil
}

func (s *jvmScraper) Start(context.Context, component.Host) error {
	s.hostname = hostname(s.host)
	if runtime.GOOS != "linux" && s.host == "/" {
		s.finder = process.NewTempFinder(os.TempDir())
		return nil
	}
	finder, err := process.NewProcFinder(filepath.Join(s.config.RootPath, "proc"))
	if err != nil {
		return fmt.Errorf("root_path is %q: it must be a directory with the host's proc in it: %w", s.config.RootPath, err)
	}
	s.finder = finder
	return nil
}

func (s *jvmScraper) Shutdown(context.Context) error {
	s.keepTargets(func(*target) bool { return false })
	return nil
}

func (s *jvmScraper) ScrapeMetrics(ctx context.Context) (pmetric.Metrics, error) {
	began := time.Now()
	// Half a tick of slack keeps jitter from putting discovery off by a whole one.
	if began.Sub(s.discoveredAt) >= s.config.DiscoveryInterval-s.config.Controller.CollectionInterval/2 {
		s.discoveredAt = began
		s.discover(ctx)
	}
	metrics := pmetric.NewMetrics()
	s.keepTargets(func(t *target) bool { return s.report(ctx, t, metrics) })
	s.telemetry.scraped(ctx, s.targets, time.Since(began))
	return metrics, nil
}

// report adds what there is to say about a JVM, and returns false once it has ended.
func (s *jvmScraper) report(ctx context.Context, t *target, metrics pmetric.Metrics) bool {
	now := time.Now()
	usage, err := t.process.Usage()
	if errors.Is(err, process.ErrGone) {
		return false
	}
	if err != nil {
		s.telemetry.failed(ctx, "process_unreadable")
		return true
	}
	if t.perf != nil {
		r, err := t.read(now, usage)
		if err == nil {
			newWriter(metrics, t, now).reading(r)
			return true
		}
		t.detach()
		s.telemetry.failed(ctx, problemOf(err).reason)
		s.setProblem(t, err)
	}
	if t.problem != (problem{}) {
		newWriter(metrics, t, now).unreadable(t.problem.reason)
	}
	return true
}

// keepTargets closes and forgets the targets for which keep returns false.
// Meanwhile keep may look at all of them.
func (s *jvmScraper) keepTargets(keep func(*target) bool) {
	for i := 0; i < len(s.targets); {
		if t := s.targets[i]; keep(t) {
			i++
		} else {
			t.close()
			s.targets = slices.Delete(s.targets, i, i+1)
		}
	}
}

// hostname prefers the host's own file, because a collector in a container has another name.
func hostname(host confine.Root) string {
	if host != "/" {
		data, _ := host.ReadFile("etc/hostname")
		if name := strings.TrimSpace(string(data)); name != "" {
			return name
		}
	}
	if name, err := os.Hostname(); err == nil {
		return name
	}
	return "localhost"
}
