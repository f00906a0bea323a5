package features

import "github.com/foreshock/foreshock/internal/prefetch"

// prefetchSeries asks for the series of a source whose points begin a little way ahead.
func prefetchSeries(next []point) {
	const ahead = 64 // points, or about two sources
	if len(next) > ahead && next[ahead].source != next[ahead-1].source {
		prefetch.Slice(next[ahead].source.series)
	}
}

// prefetchSources asks for what finishing the next sources will read. Each
// follows pointers that the call before has fetched.
func prefetchSources(next []*source) {
	if len(next) < 4 {
		return
	}
	prefetch.Value(next[3])
	prefetch.Value(next[2].entity)
	prefetch.Slice(next[1].series)
	if e := next[1].entity; e != nil {
		prefetch.Value(e.replica)
		prefetch.Slice(e.sources)
	}
}
