package promql

import (
	"cmp"

	"github.com/prometheus/common/model"
)

// scraped is one target of a source.
type scraped struct {
	source
	instance string
}

func (s *series) scraped() scraped { return scraped{s.source(), string(s.instance)} }

// held is the times of the samples that a poll left out, by target.
type held map[scraped]struct{ first, last model.Time }

// holdBackUnfinished takes out the scrapes of which only some series are there.
// Remote write sends a scrape in pieces, and one may also be stored between two
// queries. Passed on, such a scrape would give a sample with holes. It waits
// for one poll only, since the missing series may just have ended.
func (f *Follower) holdBackUnfinished(page *Page) held {
	type scrape struct {
		scraped
		time model.Time
	}
	targets, ends := make([]scraped, len(page.series)), map[scrape]bool{}
	for i := range page.series {
		if s := &page.series[i]; len(s.samples) > 0 {
			targets[i] = s.scraped()
			ends[scrape{targets[i], s.samples[len(s.samples)-1].time}] = true
		}
	}

	// A scrape is unfinished if some series goes no further than the one before it.
	now := held{}
	for i := range page.series {
		s, target := &page.series[i], targets[i]
		for j := max(s.firstAfter(max(f.latest[s.id], f.held[target].last)), 1); j < len(s.samples); j++ {
			if h, at := now[target], s.samples[j].time; ends[scrape{target, s.samples[j-1].time}] {
				h.first, h.last = min(at, cmp.Or(h.first, at)), max(h.last, s.samples[len(s.samples)-1].time)
				now[target] = h
			}
		}
	}
	for i := range page.series {
		if h, ok := now[targets[i]]; ok {
			s := &page.series[i]
			s.samples = s.samples[:s.firstAfter(h.first-1)]
		}
	}
	return now
}
