package features

import (
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/foreshock/foreshock/internal/features/dialect"
)

// Describe says what a Prometheus series does not say of itself: whether it is
// a counter, and the factor that takes its values to seconds or bytes.
func Describe(name string, labels pcommon.Map) (counter bool, scale float64) {
	matches := dialect.Lookup(name)
	for i := range matches {
		if m := &matches[i]; m.Accepts(labels) {
			if route := m.Route(labels); route != nil {
				return route.Form.IsRate(), m.Scale("")
			}
		}
	}
	return strings.HasSuffix(name, "_total"), 1
}
