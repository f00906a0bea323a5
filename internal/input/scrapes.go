package input

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/prometheus/common/model"
	"go.opentelemetry.io/collector/pdata/pmetric"
)

const (
	// scrapeSpan keeps a scrape in one request. cAdvisor's samples are spread over
	// many seconds, and belong with the limits that come without a timestamp.
	scrapeSpan = time.Minute
	// Files that were written sooner after one another were copied, not scraped.
	shortestInterval = time.Second
)

// A savedScrape is the known series of a file of Prometheus text.
type savedScrape struct {
	path   string
	matrix model.Matrix
	period Period // of its samples if it has several scrapes, and else the moment of the one
	dated  bool   // by its own timestamps, and not by when the file was written

	subjects
	series map[model.Fingerprint]bool // whatever their job, which may be only the file's name
}

func (s *savedScrape) survey(o *Options) {
	s.subjects, s.series = subjectsOf(s.matrix, o.Features.Series), map[model.Fingerprint]bool{}
	for _, stream := range s.matrix {
		labels := stream.Metric.Clone()
		delete(labels, model.JobLabel)
		s.series[labels.FastFingerprint()] = true
	}
}

func (s *savedScrape) isOfSameTarget(other *savedScrape) bool {
	return (intersect(s.entities, other.entities) || len(s.entities)+len(other.entities) == 0) && intersect(s.series, other.series)
}

// moveTo gives another time to a scrape that has no timestamps.
func (s *savedScrape) moveTo(at time.Time) {
	s.period = Period{at, at}
	for _, stream := range s.matrix {
		stream.Values[0].Timestamp = model.TimeFromUnixNano(at.UnixNano())
	}
}

// A target is the successive scrapes of one endpoint.
type target []*savedScrape

func (t target) first() time.Time { return t[0].period.From }
func (t target) last() time.Time  { return t[len(t)-1].period.To }
func (t target) isDated() bool {
	return slices.ContainsFunc(t, func(s *savedScrape) bool { return s.dated })
}

// isBackground reports whether the target only tells about the entities of
// others, as kube-state-metrics does, and does not say when.
func (t target) isBackground() bool { return len(t) == 1 && !t[0].dated && len(t[0].entities) == 0 }

// arrange sorts scrapes into targets and brings those together in time. When a
// file was written says how far apart the scrapes of one target are, and little
// else. The background is the series that hold whenever the targets were scraped.
func arrange(scrapes []*savedScrape, o *Options) (targets []target, background []model.Matrix) {
	if len(scrapes) == 1 {
		return []target{scrapes}, nil
	}
	targets = groupByTarget(scrapes, o)
	if slices.ContainsFunc(targets, func(t target) bool { return !t.isBackground() }) {
		for _, t := range targets {
			if t.isBackground() {
				background = append(background, slices.DeleteFunc(t[0].matrix, isCounter)) // one scrape gives no rate
			}
		}
		targets = slices.DeleteFunc(targets, target.isBackground)
	}

	// Each target moves to one whose times are better known.
	certainty := func(t target) int {
		if t.isDated() {
			return len(scrapes) + len(t)
		}
		return len(t)
	}
	slices.SortStableFunc(targets, func(a, b target) int {
		return cmp.Or(cmp.Compare(certainty(b), certainty(a)), b.last().Compare(a.last()))
	})
	for i, t := range targets {
		if t.isDated() {
			continue
		}
		t.mergeCopies(o)
		partner := slices.IndexFunc(targets[:i], func(other target) bool { return intersect(t[0].replicas, other[0].replicas) })
		// The scrapes of an unrelated target may be those of a pod that came later.
		if partner >= 0 || i > 0 && (len(t) == 1 || len(t[0].entities) == 0) {
			t.meet(targets[max(partner, 0)])
		}
	}
	return targets, background
}

func groupByTarget(scrapes []*savedScrape, o *Options) (targets []target) {
	slices.SortFunc(scrapes, func(a, b *savedScrape) int {
		return cmp.Or(a.period.To.Compare(b.period.To), cmp.Compare(a.path, b.path))
	})
	for _, s := range scrapes {
		s.survey(o)
		if i := slices.IndexFunc(targets, func(t target) bool { return s.isOfSameTarget(t[len(t)-1]) }); i >= 0 {
			targets[i][len(targets[i])-1].series = nil // only the latest is compared
			targets[i] = append(targets[i], s)
		} else {
			targets = append(targets, target{s})
		}
	}
	return targets
}

// mergeCopies gives one time to scrapes that were written at once, which makes
// duplicates of all but one. Their rates would be absurd.
func (t target) mergeCopies(o *Options) {
	said, written := false, t.first()
	for i, s := range t[1:] {
		isCopy := s.period.To.Sub(written) < shortestInterval
		if written = s.period.To; !isCopy {
			continue
		}
		if !said && s.path != t[i].path {
			said = true
			o.note(fmt.Sprintf("%s and %s are scrapes of one target without timestamps, and were written within a second, as by cp or git. "+
				"Only one is read. For rates, give each file the time of its scrape, as with touch -d 2026-03-01T14:00:30 FILE", t[i].path, s.path))
		}
		s.moveTo(t[i].period.To)
	}
}

// meet moves the target's scrapes, all by the same amount, to the time of another's.
func (t target) meet(other target) {
	shift := other.last().Sub(t.last())
	switch {
	case len(t) == 1:
		for _, s := range other {
			if s.period.contains(t.last()) {
				return
			}
			if nearer := s.period.To.Sub(t.last()); nearer.Abs() < shift.Abs() {
				shift = nearer
			}
		}
	case t.first().Before(other.last().Add(scrapeSpan)) && other.first().Before(t.last().Add(scrapeSpan)):
		return // they were scraped side by side
	}
	for _, s := range t {
		s.moveTo(s.period.To.Add(shift))
	}
}

// A joiner makes one request of the scrapes of several targets at one moment,
// so that they see each other whichever came first.
type joiner struct {
	use        func(record) error
	background []model.Matrix

	moment  []record
	targets map[int]bool
}

func (j *joiner) add(r record) error {
	if len(j.moment) > 0 && (r.target == 0 || j.targets[r.target] || r.time.Sub(j.moment[0].time) >= scrapeSpan) {
		if err := j.flush(); err != nil {
			return err
		}
	}
	if r.target == 0 {
		return j.use(r)
	}
	j.moment, j.targets[r.target] = append(j.moment, r), true
	return nil
}

func (j *joiner) flush() error {
	if len(j.moment) == 0 {
		return nil
	}
	joined := record{time: j.moment[0].time, metrics: pmetric.NewMetrics()}
	for _, matrix := range j.background {
		snapshot(matrix, j.moment[len(j.moment)-1].time).ResourceMetrics().MoveAndAppendTo(joined.metrics.ResourceMetrics())
	}
	for _, r := range j.moment {
		r.metrics.ResourceMetrics().MoveAndAppendTo(joined.metrics.ResourceMetrics())
	}
	j.moment = nil
	clear(j.targets)
	return j.use(joined)
}
