package demo_test

import (
	"bufio"
	"context"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/cmd/foreshock/internal/demo"
	"github.com/foreshock/foreshock/internal/input/scrape"
)

func TestTheDemoPredictsTheLeak(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	reader, writer := io.Pipe()
	ended, opened := make(chan error), make(chan string, 1)
	go func() {
		err := demo.Run(ctx, writer, demo.Options{Listen: "127.0.0.1:0", Open: func(url string) { opened <- url }})
		writer.Close()
		ended <- err
	}()

	var story string
	for lines := bufio.NewScanner(reader); lines.Scan() && !strings.Contains(lines.Text(), "Ctrl-C"); {
		story += lines.Text() + "\n"
	}
	require.Contains(t, story, "search-3: WARNING, heap_leak")
	assert.Equal(t, 1, strings.Count(story, "WARNING"))

	url := <-opened
	assert.Contains(t, story, "The plots are on "+url)
	page, err := scrape.Get(ctx, strings.Replace(url, "#workload=search", "metrics", 1))
	require.NoError(t, err)
	assert.Equal(t, 1.0, page.Value("foreshock_warning", "kind", "jvm", "workload", "search", "entity", "search-3", "cause", "heap_leak"))
	assert.Positive(t, page.Value("foreshock_exhaustion_seconds", "resource", "heap"))
	for _, detector := range []string{"lstm", "rbm", "kmeans"} {
		assert.Greater(t, page.Value("foreshock_detector_score", "entity", "search-3", "detector", detector), 1.0)
		assert.Less(t, page.Value("foreshock_detector_score", "entity", "search-1", "detector", detector), 1.0)
	}
	assert.Positive(t, page.Value("foreshock_replicas_recommended", "workload", "search"))

	stop()
	assert.NoError(t, <-ended)
}
