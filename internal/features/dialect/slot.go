package dialect

import (
	"math"

	"github.com/foreshock/foreshock/internal/sample"
)

// Slot is a quantity that series add up to: a sample.Feature, or one of the
// constants below.
type Slot uint8

// The slots that are not features.
const (
	Uptime    = Slot(sample.FeatureCount) + iota // seconds
	StartTime                                    // seconds since 1970
	Desired                                      // replicas
	Ready                                        // replicas
	Custom                                       // a custom series

	cpuShare // of the processors available
	cpuUsage // cores, as the kubelet divides them by the request and the limit
	shareOfRequest
	shareOfLimit
	quota
	quotaPeriod
	memoryAvailable
	periods
	throttledPeriods
	unreadable
	nettyDirect
	classesLoaded // ever
	classesUnloaded
	sharedCycles // above zero where young and old collections are counted as one

	// The parts of features. Each may come from a different library, and one
	// library's view of a part is enough.
	httpRequests
	httpTime
	httpErrors
	rpcRequests
	rpcTime
	rpcErrors
	kafkaMessages
	rabbitMessages
	jmsMessages
	httpCalls
	httpCallTime
	rpcCalls
	rpcCallTime

	// The figures of one pool, from poolUsed to poolQueueRoom.
	poolUsed
	poolWaiting
	poolLimit
	poolIdle
	poolCore
	poolQueueRoom

	// SlotCount is the number of slots.
	SlotCount
)

// Totals holds one number per slot, NaN where it is absent.
type Totals [SlotCount]float64

// Features returns the features, including those that follow from other slots.
func (t *Totals) Features() sample.Values {
	v := sample.Values(t[:sample.FeatureCount])
	derive := func(f sample.Feature, value float64) {
		if !v.Has(f) && value >= 0 {
			v[f] = value
		}
	}
	derive(sample.CPU, t[cpuShare]*v[sample.CPUCount])
	derive(sample.CPULimit, t[quota]/t[quotaPeriod])
	derive(sample.CPULimit, millicores(t[cpuUsage]/t[shareOfLimit]))
	derive(sample.CPURequest, millicores(t[cpuUsage]/t[shareOfRequest]))
	derive(sample.MemoryWorkingSet, v[sample.MemoryLimit]-t[memoryAvailable])
	derive(sample.MemoryLimit, v[sample.MemoryWorkingSet]+t[memoryAvailable])
	derive(sample.Classes, t[classesLoaded]-t[classesUnloaded])
	// Netty may count the same buffers as the JVM or others, but each count is
	// held to the limit by itself.
	if !v.Has(sample.DirectUsed) || t[nettyDirect] > v[sample.DirectUsed] {
		v[sample.DirectUsed] = t[nettyDirect]
	}
	if t[sharedCycles] > 0 { // nearly all of them are young
		v[sample.YoungGCRate] = v[sample.FullGCRate]
		v[sample.FullGCRate], v[sample.CyclePauseRate] = math.NaN(), math.NaN()
	}
	if t[periods] > 0 {
		v[sample.Throttled] = min(t[throttledPeriods]/t[periods], 1)
	} else if t[periods] == 0 { // an idle container is given no periods
		v[sample.Throttled] = 0
	}
	for f := range v {
		if math.IsInf(v[f], 0) {
			v[f] = math.NaN()
		}
	}
	return v
}

// CollectedOld reports whether the round saw a whole collection of the old generation.
func (t *Totals) CollectedOld() bool { return t[sample.FullGCRate] > 0 && math.IsNaN(t[sharedCycles]) }

// millicores rounds a request or limit to what Kubernetes can express.
func millicores(cores float64) float64 {
	if cores < 0.0005 {
		return math.NaN()
	}
	return math.Round(cores*1000) / 1000
}
