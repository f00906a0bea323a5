package demo

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/foreshock/foreshock/internal/input/scrape"
)

// narrator tells what it reads on /metrics, each thing once.
type narrator struct {
	out  io.Writer
	page string // the status page's URL
	told map[string]bool
}

func (n *narrator) metrics() string { return n.page + "metrics" }
func (n *narrator) plots() string   { return n.page + "#workload=search" }

func (n *narrator) say(elapsed time.Duration, format string, args ...any) {
	fmt.Fprintf(n.out, "  %02d:%02d  %s\n", int(elapsed.Minutes()), int(elapsed.Seconds())%60, fmt.Sprintf(format, args...))
}

// news reports whether a topic comes up for the first time.
func (n *narrator) news(topic ...string) bool {
	if n.told == nil {
		n.told = map[string]bool{}
	}
	key := strings.Join(topic, " ")
	defer func() { n.told[key] = true }()
	return !n.told[key]
}

// look narrates one scrape, and reports whether there is a model yet.
func (n *narrator) look(ctx context.Context, elapsed time.Duration) (bool, error) {
	page, err := scrape.Get(ctx, n.metrics())
	if err != nil || page.Value("foreshock_learning_progress_ratio") != 1 {
		return false, err
	}
	if n.news("model") {
		n.say(elapsed, "trained an LSTM, an RBM and k-means")
	}
	for _, s := range page.Select("foreshock_anomaly_score") {
		if entity := s.Labels["entity"]; n.news("scored", entity) {
			n.say(elapsed, "%s scores %.2f (above 1 is anomalous)", entity, s.Value)
		}
	}
	for _, s := range page.Select("foreshock_warning") {
		entity, cause := s.Labels["entity"], s.Labels["cause"]
		if !n.news("warning", entity, cause) {
			continue
		}
		n.say(elapsed, "%s: WARNING, %s, score %.2f", entity, cause, page.Value("foreshock_anomaly_score", "entity", entity))
	}
	for _, s := range page.Select("foreshock_exhaustion_seconds") {
		entity, resource := s.Labels["entity"], s.Labels["resource"]
		if len(page.Select("foreshock_warning", "entity", entity)) > 0 && n.news("forecast", entity, resource) {
			n.say(elapsed, "%s: %s runs out in about %v", entity, resource, time.Duration(s.Value)*time.Second)
		}
	}
	return true, nil
}

// conclude shows the series that matter as they now stand.
func (n *narrator) conclude(ctx context.Context) error {
	page, err := scrape.Get(ctx, n.metrics())
	if err != nil {
		return err
	}
	fmt.Fprintf(n.out, "\nThe recording has ended. Among the series on %s:\n\n", n.metrics())
	var shown scrape.Page
	for _, warning := range page.Select("foreshock_warning") {
		for _, name := range []string{"warning", "exhaustion_seconds", "anomaly_score", "detector_score", "feature_observed", "feature_expected"} {
			shown = append(shown, page.Select("foreshock_"+name, "entity", warning.Labels["entity"])...)
		}
	}
	for _, name := range []string{"current", "recommended", "reason"} {
		shown = append(shown, page.Select("foreshock_replicas_"+name)...)
	}
	for _, s := range shown {
		fmt.Fprintf(n.out, "  %v\n", s)
	}
	fmt.Fprintf(n.out, "\nThe plots are on %s\nPress Ctrl-C to stop.\n", n.plots())
	return nil
}
