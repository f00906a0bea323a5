package sim

import (
	"math"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"
)

// failedScrapes is the share of scrapes of a healthy JVM that time out.
const failedScrapes = 1.0 / 5000

// pages are those of a replica's present process. Each is nil until it is needed.
type pages struct{ jvm, down, cadvisor, state *page }

// An exporter gathers each step's pages into one request.
type exporter struct {
	*world
	request    pmetric.Metrics
	due        []*page
	deployment *page
}

func newExporter(w *world) *exporter { return &exporter{world: w, request: pmetric.NewMetrics()} }

func (x *exporter) add(p **page, build func(*replica) *page, r *replica, t float64) {
	if *p == nil {
		*p = build(r)
	}
	(*p).update(pcommon.NewTimestampFromTime(x.timeAt(t)))
	x.due = append(x.due, *p)
}

func (x *exporter) export(emit func(pmetric.Metrics) error) error {
	x.due = x.due[:0]
	// The cluster's own metrics are commonly scraped less often than an application's.
	cadvisorDue := x.cluster && (!x.isJVM() || math.Mod(x.t, 30) == 0)
	stateDue := x.cluster && math.Mod(x.t, minute) == 0
	if stateDue {
		x.add(&x.deployment, x.deploymentPage, nil, x.t)
	}
	for _, r := range x.replicas {
		at := x.t + r.phase
		if stateDue {
			x.add(&r.state, x.statePage, r, x.t)
		}
		if cadvisorDue && r.isUp(x.t) {
			x.add(&r.cadvisor, x.cadvisorPage, r, at)
		}
		// Micrometer answers on the application's port, and the agents before that is open.
		answers := r.isUp(x.t) && (x.dialect != micrometer || r.isReady(x.t)) && !r.process.effects.silent && !x.chance(failedScrapes)
		switch {
		case !x.isJVM():
		case answers:
			x.add(&r.jvm, x.jvmPage, r, at)
		case x.dialect != agent:
			x.add(&r.down, x.downPage, r, at)
		}
	}
	if len(x.due) == 0 {
		return nil
	}

	// The pages are lent to the request, which copies nothing.
	resources, kept := x.request.ResourceMetrics(), 0
	resources.RemoveIf(func(pmetric.ResourceMetrics) bool { kept++; return kept > len(x.due) })
	for i, p := range x.due {
		if i == resources.Len() {
			resources.AppendEmpty()
		}
		p.resource.MoveTo(resources.At(i))
	}
	err := emit(x.request)
	for i, p := range x.due {
		resources.At(i).MoveTo(p.resource)
	}
	return err
}
