package foreshockrouteprocessor_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/features"
)

func TestAPreviewStaysApartFromTheHistoryOnEachRoute(t *testing.T) {
	md, ahead := gauge("", "kube_pod_info", "namespace=a", "namespace=b"), gauge("", "kube_pod_info", "namespace=a", "namespace=b", "namespace=c")
	features.MarkHistory(md)
	features.MarkPreview(ahead)
	ahead.ResourceMetrics().MoveAndAppendTo(md.ResourceMetrics())

	rest, preview, found := features.SplitPreview(process(t, md))
	require.True(t, found)
	assert.Equal(t, 2, rest.DataPointCount())
	assert.Equal(t, 3, preview.DataPointCount())
}
