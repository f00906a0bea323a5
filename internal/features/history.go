package features

import "go.opentelemetry.io/collector/pdata/pmetric"

// historyAttribute is on the scope, which processors pass on and which is no part of any identity.
const historyAttribute = "foreshock.history"

// MarkHistory says that md is from the past: to be learned from, and not reported.
func MarkHistory(md pmetric.Metrics) {
	for _, rm := range md.ResourceMetrics().All() {
		for _, sm := range rm.ScopeMetrics().All() {
			sm.Scope().Attributes().PutBool(historyAttribute, true)
		}
	}
}

func isHistory(sm pmetric.ScopeMetrics) bool {
	mark, ok := sm.Scope().Attributes().Get(historyAttribute)
	return ok && mark.Bool()
}
