// Command lab records labelled runs of real JVMs, healthy and failing, for
// `foreshock eval`. It is run from the repository's root; see docs/lab.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

type options struct {
	plan, out, only  string
	jdks, openSearch string
	root             string // of the repository
	seed             uint64
	concurrency      int
}

func main() {
	o := options{root: "."}
	flag.StringVar(&o.plan, "plan", "tools/lab/plans/quick.yaml", "the `file` that says what to record")
	flag.StringVar(&o.out, "out", "bin/recordings", "the `directory` to record into")
	flag.StringVar(&o.only, "only", "*", "record only the services that match this `pattern`")
	flag.StringVar(&o.jdks, "jdks", os.Getenv("FORESHOCK_TEST_JDKS"), "JDK `homes` besides that on PATH, listed as in PATH")
	flag.StringVar(&o.openSearch, "opensearch", os.Getenv("OPENSEARCH_HOME"), "OpenSearch's home `directory`")
	flag.Uint64Var(&o.seed, "seed", 1, "draws the loads, onsets and paces")
	flag.IntVar(&o.concurrency, "concurrency", 0, "the most JVMs at a time (default: the plan's)")
	flag.Parse()

	log.SetFlags(log.Ltime)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := recordPlan(ctx, o)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

// lab is what all runs share.
type lab struct {
	programs map[string]program // by service
	datasets map[string]dataset // likewise, and by sidecarName
	sidecar  *sidecar
	stalls   stalls
	scratch  string
}

func recordPlan(ctx context.Context, o options) error {
	p, err := loadPlan(o.plan, o.only)
	if err != nil {
		return err
	}
	if o.concurrency < 0 {
		return fmt.Errorf("-concurrency is %d: it must be at least 1", o.concurrency)
	} else if o.concurrency > 0 {
		p.Concurrency = o.concurrency
	}
	scratch, err := os.MkdirTemp("", "foreshock-lab")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := handOver(scratch); err != nil {
		return err
	}

	l := &lab{datasets: map[string]dataset{}, scratch: scratch}
	if l.programs, err = preparePrograms(ctx, p.Services, o, scratch); err != nil {
		return err
	}
	for _, s := range p.Services {
		for _, name := range []string{s.Name, sidecarName(s.Name)} {
			if l.datasets[name], err = newDataset(filepath.Join(o.out, name)); err != nil {
				return err
			}
		}
	}
	if l.sidecar, err = startSidecar(ctx, p.Services); err != nil {
		return err
	}
	return errors.Join(l.recordAll(ctx, p, p.draw(o.seed)), l.sidecar.stop())
}

// recordAll starts the runs in order, as places come free. One that goes wrong spares the others.
func (l *lab) recordAll(ctx context.Context, p plan, runs []run) error {
	var running sync.WaitGroup
	places := make(chan struct{}, p.Concurrency)
	errs := make([]error, len(runs))
	for i, r := range runs {
		select {
		case places <- struct{}{}:
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			break
		}
		running.Go(func() {
			defer func() { <-places }()
			log.Printf("%s starts (%d of %d): %s", r.instance(), i+1, len(runs), r)
			if err := l.record(ctx, r); err != nil && ctx.Err() == nil {
				errs[i] = fmt.Errorf("%s is left out: %w", r.instance(), err)
				log.Print(errs[i])
			}
		})
		pause(ctx, p.Stagger)
	}
	running.Wait()
	return errors.Join(append(errs, context.Cause(ctx))...)
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
