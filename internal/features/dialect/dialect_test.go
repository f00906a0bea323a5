package dialect

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRanksFitASet(t *testing.T) {
	for _, d := range all {
		assert.LessOrEqual(t, len(d.rules), 64, d.rules[0].name)
	}
}

func BenchmarkLookupUnrelated(b *testing.B) {
	names := []string{"apiserver_request_duration_seconds_bucket", "go_goroutines", "rest_client_requests_total", "etcd_commit_seconds_count"}
	for i := 0; b.Loop(); i++ {
		Lookup(names[i%len(names)])
	}
}
