package promql

import (
	"context"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"
)

const (
	// Overlap is the least that a poll reaches back. A sample is stored up to a
	// scrape's timeout after its time, and cAdvisor's are older still.
	Overlap = time.Minute
	// MaxDelay is the most that a poll reaches back.
	MaxDelay = 10 * time.Minute
	// searchEvery is how often a poll reaches back that far, for late sources that it has never seen.
	searchEvery = 5 * time.Minute
)

// A Follower reads what is new on a server, and never returns a sample twice.
//
// Samples may be stored late, and each sender's by another amount. So a poll
// reaches back by the longest delay seen lately, and to the newest sample of a
// source that has fallen behind.
type Follower struct {
	Client *Client
	// Read is the time up to which the server has been asked.
	Read time.Time
	// Delay is the most by which a sample was seen to be late in the last MaxDelay.
	Delay time.Duration
	// Lost names the sources that the latest poll gave up waiting for.
	Lost []string

	start    time.Time
	searched time.Time                        // when a poll last reached back all the way
	delays   []sighting                       // those that are or may yet become Delay: the oldest and longest first
	latest   map[model.Fingerprint]model.Time // of each series, as returned
	sources  map[source]model.Time            // the same for each source
	measured model.Time                       // the same for all metrics but up
	held     held
}

// A sighting is a delay, and when it was seen.
type sighting struct {
	delay time.Duration
	at    time.Time
}

// sourceLabels tell apart the ways by which samples reach a server.
var sourceLabels = [...]string{"cluster", "k8s_cluster_name", "k8s.cluster.name", "prometheus", "prometheus_replica"}

// A source is a job as one sender delivers it. It outlasts its targets, which
// end too often to be waited for.
type source struct {
	job    string
	sender [len(sourceLabels)]string
}

func (s *series) source() source {
	src := source{job: string(s.job)}
	for i, name := range sourceLabels {
		if value, ok := s.attrs.Get(name); ok {
			src.sender[i] = value.Str()
		}
	}
	return src
}

func (s source) String() string {
	return strings.Join(slices.DeleteFunc(append(s.sender[:], s.job), func(part string) bool { return part == "" }), "/")
}

// NewFollower returns a follower of the samples after start, which expects some to be late by delay.
func NewFollower(c *Client, start time.Time, delay time.Duration) *Follower {
	return &Follower{
		Client: c, Read: start, Delay: delay, start: start,
		latest: map[model.Fingerprint]model.Time{}, sources: map[source]model.Time{},
	}
}

// IsIdle reports whether the last MaxDelay had no samples but those of up.
func (f *Follower) IsIdle() bool { return f.measured <= f.horizon() }

// IsHolding reports whether the latest poll left samples for the next.
func (f *Follower) IsHolding() bool { return len(f.held) > 0 }

// Settled returns the time before which no more samples are expected.
func (f *Follower) Settled() time.Time {
	const skew = 15 * time.Second // among the series of one source
	from := timeOf(f.Read.Add(-Overlap - f.Delay))
	for _, newest := range f.sources {
		from = min(from, newest.Add(-skew))
	}
	for _, h := range f.held {
		from = min(from, h.first-1)
	}
	return max(from, f.horizon()).Time()
}

// horizon is the furthest that a poll may reach back.
func (f *Follower) horizon() model.Time { return max(timeOf(f.start), timeOf(f.Read.Add(-MaxDelay))) }

// Poll iterates over the new samples up to now. An error is the last thing
// yielded, and the next poll goes on from there.
func (f *Follower) Poll(ctx context.Context, now time.Time) iter.Seq2[*Page, error] {
	return func(yield func(*Page, error) bool) {
		from, before := f.Settled(), f.Read
		searches := f.IsIdle() || now.Sub(f.searched) >= searchEvery
		if searches {
			from = f.horizon().Time()
		}
		// Only the sources and scrapes of the present can still be on their way.
		ordinary := !f.IsIdle() && now.Sub(before) < searchEvery
		f.Lost = nil
		if !ordinary {
			f.held = nil
		}
		for page, err := range f.Client.Pages(ctx, from, now) {
			if err != nil {
				yield(nil, err)
				return
			}
			if ordinary && page.End.Equal(now) {
				f.held = f.holdBackUnfinished(page)
			}
			f.noteDelay(before.Sub(f.keepNew(page, before)), now)
			f.advance(page.End, ordinary)
			if !yield(page, nil) {
				return
			}
		}
		if searches {
			f.searched = now
		}
	}
}

// keepNew drops the samples that have been returned before, and returns the
// time of the oldest measurement that is left, if that is earlier than before.
func (f *Follower) keepNew(page *Page, before time.Time) time.Time {
	oldest := timeOf(before)
	for i := range page.series {
		s := &page.series[i]
		if s.samples = s.samples[s.firstAfter(f.latest[s.id]):]; len(s.samples) == 0 {
			continue
		}
		src, newest := s.source(), s.samples[len(s.samples)-1].time
		f.latest[s.id] = newest
		// up shows that a source still delivers, but is no reason to wait for one.
		if _, known := f.sources[src]; known || s.name != up {
			f.sources[src] = max(f.sources[src], newest)
		}
		if s.name != up {
			oldest, f.measured = min(oldest, s.samples[0].time), max(f.measured, newest)
		}
	}
	return oldest.Time()
}

func (f *Follower) noteDelay(delay time.Duration, now time.Time) {
	if f.delays == nil { // the one that was expected
		f.delays = []sighting{{f.Delay, now}}
	}
	f.delays = slices.DeleteFunc(f.delays, func(s sighting) bool { return s.delay <= delay || now.Sub(s.at) > MaxDelay })
	f.delays = append(f.delays, sighting{max(delay, 0), now})
	f.Delay = f.delays[0].delay
}

// advance moves on to a page's end, and forgets what no poll will reach again.
func (f *Follower) advance(to time.Time, noteLost bool) {
	if to.After(f.Read) {
		f.Read = to
	}
	horizon := f.horizon()
	maps.DeleteFunc(f.latest, func(_ model.Fingerprint, t model.Time) bool { return t <= horizon })
	for src, newest := range f.sources {
		if newest <= horizon {
			delete(f.sources, src)
			if noteLost {
				f.Lost = append(f.Lost, src.String())
			}
		}
	}
}
