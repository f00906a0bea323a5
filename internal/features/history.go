package features

import "go.opentelemetry.io/collector/pdata/pmetric"

// These marks are on the scope, which processors pass on and which is no part of any identity.
const (
	historyAttribute = "foreshock.history"
	previewAttribute = "foreshock.preview"
)

// MarkHistory says that md is from the past: to be learned from, and not reported.
func MarkHistory(md pmetric.Metrics) { mark(md, historyAttribute) }

// MarkPreview says that md is sent ahead of the history that comes before it, and
// will come again in its turn: to be reported meanwhile, and not learned from.
func MarkPreview(md pmetric.Metrics) { mark(md, previewAttribute) }

func isHistory(sm pmetric.ScopeMetrics) bool { return isMarked(sm, historyAttribute) }
func isPreview(sm pmetric.ScopeMetrics) bool { return isMarked(sm, previewAttribute) }

// SplitPreview parts what MarkPreview has marked from the rest, and is false if
// that is nothing. It does not change md, and copies it only if it holds both,
// as it may after a batch processor.
func SplitPreview(md pmetric.Metrics) (rest, preview pmetric.Metrics, found bool) {
	mixed := false
	for _, rm := range md.ResourceMetrics().All() {
		for _, sm := range rm.ScopeMetrics().All() {
			marked := isPreview(sm)
			found, mixed = found || marked, mixed || !marked
		}
	}
	switch {
	case !found:
		return md, preview, false
	case !mixed:
		return pmetric.NewMetrics(), md, true
	}
	return copyWithout(md, isPreview), copyWithout(md, func(sm pmetric.ScopeMetrics) bool { return !isPreview(sm) }), true
}

func copyWithout(md pmetric.Metrics, unwanted func(pmetric.ScopeMetrics) bool) pmetric.Metrics {
	kept := pmetric.NewMetrics()
	md.CopyTo(kept)
	for _, rm := range kept.ResourceMetrics().All() {
		rm.ScopeMetrics().RemoveIf(unwanted)
	}
	return kept
}

func mark(md pmetric.Metrics, attribute string) {
	for _, rm := range md.ResourceMetrics().All() {
		for _, sm := range rm.ScopeMetrics().All() {
			sm.Scope().Attributes().PutBool(attribute, true)
		}
	}
}

func isMarked(sm pmetric.ScopeMetrics, attribute string) bool {
	value, ok := sm.Scope().Attributes().Get(attribute)
	return ok && value.Bool()
}
