// Package glossary says in words what the causes, states and features mean. The
// status page, the dashboards and the generated docs take their wording from here.
package glossary

import (
	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/verdict"
)

// Entry explains one label value.
type Entry struct {
	Meaning string `json:"meaning"`
	// Next is the first thing to do, with commands in backquotes. The runbook has the rest.
	Next string `json:"next,omitempty"`
}

// Causes explains the warnings.
var Causes = func() map[verdict.Cause]Entry {
	entries := map[verdict.Cause]Entry{}
	for _, d := range verdict.Causes() {
		entries[d.Cause] = Entry{d.Meaning, d.Next}
	}
	return entries
}()

// States explains the states. A key that ends in an underscore stands for all
// the states that begin with it.
var States = map[result.State]Entry{
	result.Scoring:       {Meaning: "It has scores."},
	result.Learning:      {Meaning: "Its workload has no model yet. Forecasts of exhaustion need none."},
	result.FillingWindow: {Meaning: "It is new, restarted or back from a gap. This takes at most 30 samples."},
	result.NoModel: {
		"There is no model, and learning is frozen.",
		"Train one with `foreshock train`, or turn `learning.frozen` off.",
	},
	result.NoFeatures: {
		"Its workload reports nothing that a model could watch.",
		"See what is recognised with `foreshock features`.",
	},
	"missing_": {
		"It lacks all that its model watches, such as the feature named.",
		"Compare its metrics with another replica's, using `foreshock features`.",
	},
	"down": {
		"Its scrape is failing. Its last warning stands.",
		"See whether it still runs, and read the scrape's error among Prometheus's targets.",
	},
	"unreadable_shared_identity": {
		"Several processes report under its name, and cannot be told apart.",
		"Give each its own `service.instance.id`, or scrape each replica directly and not through a load balancer.",
	},
	"unreadable_no_passwd_entry": {
		"Its user ID has no entry in /etc/passwd, so the JVM publishes no counters.",
		"Run it as a user that its image has, or add an entry, and restart it.",
	},
	"unreadable_": {
		"The JVM receiver cannot read it, for the reason named.",
		"Foreshock's log gives the fix.",
	},
}
