package features

import (
	"cmp"
	"slices"

	"github.com/foreshock/foreshock/internal/prefetch"
)

// A queue holds the points of one request. It keeps them without pointers,
// which the garbage collector would have to hear of one by one.
type queue struct {
	entries []entry
	sources []*source // one for each run of points that share it
}

type entry struct {
	measurement
	route  uint16 // its number in the source's dialect
	source int32
}

// blank returns a point to fill in. Unless it is pushed, the next takes its place.
func (q *queue) blank() point {
	n := len(q.entries)
	q.entries = append(q.entries, entry{})[:n]
	return point{measurement: &q.entries[:n+1][n].measurement}
}

func (q *queue) push(p point) {
	if n := len(q.sources); n == 0 || q.sources[n-1] != p.source {
		q.sources = append(q.sources, p.source)
	}
	q.entries = q.entries[:len(q.entries)+1]
	e := &q.entries[len(q.entries)-1]
	e.route, e.source = p.route.Number, int32(len(q.sources)-1)
}

func (q *queue) sortByTime() {
	slices.SortStableFunc(q.entries, func(a, b entry) int { return cmp.Compare(a.time, b.time) })
}

// drain calls use with each point in turn.
func (q *queue) drain(use func(point)) {
	var p point
	for i := range q.entries {
		e := &q.entries[i]
		if src := q.sources[e.source]; src != p.source {
			p.source = src
			if ahead := int(e.source) + 2; ahead < len(q.sources) {
				prefetch.Slice(q.sources[ahead].series)
			}
		}
		p.route, p.measurement = p.source.dialect.Route(e.route), &e.measurement
		use(p)
	}
	clear(q.sources)
	q.entries, q.sources = q.entries[:0], q.sources[:0]
}
