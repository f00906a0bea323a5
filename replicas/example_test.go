package replicas_test

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/foreshock/foreshock/replicas"
)

// Four replicas each use 0.9 of the core that they request. At the default
// target of 70%, their 3.6 cores call for six.
func Example() {
	unknown := math.NaN()
	busy := replicas.Replica{CPU: 0.9, Throttled: unknown, Load: unknown, Memory: unknown}
	settings := replicas.DefaultSettings()

	var advisor replicas.Advisor // one for each workload, kept from one observation to the next
	advice := advisor.Advise(&settings, &replicas.Observation{
		Time: time.Now(), Step: 15 * time.Second,
		Replicas: slices.Repeat([]replicas.Replica{busy}, 4), Desired: 4, Ready: 4,
		Request: 1, Limit: unknown, Backlog: unknown,
	})
	fmt.Println(advice.Current, "->", advice.Recommended, "by", advice.Reason)
	// Output: 4 -> 6 by cpu_request
}
