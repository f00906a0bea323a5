package promql

import "time"

const (
	// A page is as long as holds about pageSamples, within these bounds.
	pageSamples  = 500_000
	shortestPage = 2 * time.Minute
	longestPage  = 6 * time.Hour
	// A page that is too much for the server is halved, down to this.
	desperatePage = 15 * time.Second

	// mostNames keeps a query well within the 16 KiB that VictoriaMetrics allows.
	mostNames = 128
	// growAfter is how many pages must succeed before a size that failed is tried again.
	growAfter = 4
)

// size is how much one query asks for.
type size struct {
	span  time.Duration
	names int
}

// sizer finds the largest size that a server will answer, up to the one that is wanted.
type sizer struct {
	size
	wanted size

	proven    size // the size before it grew, until the new one has succeeded
	successes int  // since the size last changed
	setbacks  int  // failed attempts to grow, in a row
}

func newSizer() sizer {
	first := size{shortestPage, mostNames}
	return sizer{size: first, wanted: first}
}

// wantSpan sets the length of pages. One that has had to shrink grows to it by steps.
func (s *sizer) wantSpan(span time.Duration) {
	if s.span == s.wanted.span || span < s.span {
		s.span = span
	}
	s.wanted.span = span
}

// shrink is for a query that was too much. It is false if none could be smaller.
// Fewer names come second, and help against a limit on series.
func (s *sizer) shrink(failed size) bool {
	switch {
	case s.proven != size{}:
		s.size = s.proven
		s.setbacks++
	case failed.span > desperatePage:
		s.span = failed.span / 2
	case failed.names > 1:
		s.names = (failed.names + 1) / 2
	default:
		return false
	}
	s.proven, s.successes = size{}, 0
	return true
}

// succeed grows the size again, ever more seldom while that keeps failing.
func (s *sizer) succeed() {
	const mostSetbacks = 6
	if s.proven != (size{}) {
		s.proven, s.setbacks = size{}, 0
	}
	if s.successes++; s.size == s.wanted || s.successes < growAfter<<min(s.setbacks, mostSetbacks) {
		return
	}
	s.proven, s.successes = s.size, 0
	if s.span < s.wanted.span {
		s.span = min(2*s.span, s.wanted.span)
	} else {
		s.names = min(2*s.names, s.wanted.names)
	}
}
