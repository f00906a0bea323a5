package foreshockjvmreceiver

import (
	"os"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/cgroup"
	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/confine"
	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/hsperf"
	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/naming"
	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/process"
)

// limitsInterval is how often limits are read again. They seldom change, but a pod can be resized.
const limitsInterval = 10 * time.Second

// target is one JVM that the receiver watches. It is named once, when it is
// first read or first reported as unreadable, so that its series never change.
type target struct {
	process process.JVM

	perfFile *os.File       // nil while the JVM cannot be read
	perf     *hsperf.Reader // likewise
	failures int            // attempts to read it that failed in a row
	rest     int            // discoveries to sit out before the next attempt
	problem  problem        // as last reported; zero if there is none

	named    bool
	identity naming.Identity
	instance string
	resource pcommon.Resource
	sizing   naming.Sizing
	group    *cgroup.Group

	limits   limits
	limitsAt time.Time
}

// limits are a JVM's and its container's. Zero or less is unknown or not set.
type limits struct {
	processors, openFiles, metaspace, direct int64
	container                                cgroup.Limits
}

// reading is everything that is known about a JVM at one moment.
type reading struct {
	jvm       hsperf.Reading
	process   process.Usage
	container *cgroup.Usage // nil unless the cgroup is the JVM's own
	limits    limits
}

func (t *target) attach() error {
	file, err := t.process.OpenPerfData()
	if err != nil {
		return err
	}
	perf, err := hsperf.NewReader(file)
	if err != nil {
		file.Close()
		return err
	}
	t.perfFile, t.perf = file, perf
	return nil
}

func (t *target) detach() {
	if t.perfFile != nil {
		t.perfFile.Close()
	}
	t.perfFile, t.perf = nil, nil
}

func (t *target) close() {
	t.detach()
	if t.group != nil {
		t.group.Close()
	}
}

// identify reports whether the JVM is an application rather than a tool. Of its
// command line and environment, it keeps only names and sizes.
func (t *target) identify(host confine.Root) bool {
	var options, recorded string
	if t.perf != nil {
		options, recorded = t.perf.Command()
	}
	details := t.process.Details()
	command := naming.ParseCommand(details.Args, details.Env, options, recorded)
	if command.IsTool() {
		return false
	}
	t.identity = naming.Identify(command, details, host)
	t.sizing = command.Sizing()
	t.group = cgroup.Open(details, host)
	return true
}

func (t *target) read(now time.Time, usage process.Usage) (reading, error) {
	jvm, err := t.perf.Read()
	if err != nil {
		return reading{}, err
	}
	if now.Sub(t.limitsAt) >= limitsInterval {
		t.limits, t.limitsAt = t.readLimits(), now
	}
	r := reading{jvm: jvm, process: usage, limits: t.limits}
	if t.group.Dedicated() && !t.identity.Guest {
		container := t.group.Usage()
		r.container = &container
	}
	return r, nil
}

func (t *target) readLimits() limits {
	own := t.process.Limits()
	return limits{
		processors: t.sizing.Processors(own.CPUs, t.group.CPUQuota()),
		openFiles:  own.OpenFiles,
		metaspace:  t.sizing.MaxMetaspace,
		direct:     t.sizing.MaxDirect,
		container:  t.group.Limits(),
	}
}
