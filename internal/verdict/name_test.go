package verdict_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/verdict"
)

func TestASlowLeakDoesNotLendItsNameToAnOutage(t *testing.T) {
	p := settledJVM()
	h := p.run(3*time.Hour, func(m float64) features {
		f := features{sample.OpenFiles: 200 + 5*m}
		if m > 160 {
			f[sample.CallTime], f[sample.RequestTime] = 100, 103
		}
		return f
	})
	assert.Equal(t, []verdict.Cause{verdict.FileLeak, verdict.SlowDependency}, h.warnings())
}
