package pipeline_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/verdict"
)

// A StatefulSet's pods have the same names in every cluster.
func TestAnInheritedWarningIsNotANamesakes(t *testing.T) {
	w := newWorld(t, 15*time.Second, storedIn(t.TempDir()))
	staging := w.start("db-0")
	w.stop(staging)
	w.now = w.now.Add(time.Hour)
	prod := w.start("db-0")
	w.learn()
	leak := w.grow(&prod.Live, 500*mib, 2*time.Hour)
	require.Equal(t, verdict.HeapLeak, w.run(time.Hour, leak).last().Warning)
	w.shutDown()
	w.restart()

	prod.Cluster, staging.Cluster = "prod", "staging"
	w.jvms, w.events = append(w.jvms, staging), nil
	after := w.run(10*time.Minute, leak)
	assert.Len(t, after.inCluster("prod").warned(), len(after)/2)
	assert.Empty(t, after.inCluster("staging").causes())
	assert.Empty(t, w.events)
}
