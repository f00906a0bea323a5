package features

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/topology"
)

// workloads applies the user's grouping and filters to the names that the data gives.
type workloads struct {
	limit            int
	groups           []config.Grouping
	grouped          []pattern // one for each of groups
	include, exclude []pattern

	byFoundName map[topology.Workload]*workload
	byName      map[topology.Workload]*workload
}

type workload struct {
	name        topology.Workload
	seen        instant
	controllers []*source // of which the workload's replicas are the sum
	elders      []elder
}

func newWorkloads(cfg config.Input) *workloads {
	ws := &workloads{
		limit: cmp.Or(cfg.MaxWorkloads, config.DefaultMaxWorkloads), groups: cfg.Groups,
		include: newPatterns(cfg.Include...), exclude: newPatterns(cfg.Exclude...),
		byFoundName: map[topology.Workload]*workload{}, byName: map[topology.Workload]*workload{},
	}
	for _, g := range cfg.Groups {
		ws.grouped = append(ws.grouped, newPatterns(g.Match)...)
	}
	return ws
}

// find returns the workload that a name belongs to, or nil if it is left out or if there is no room.
func (ws *workloads) find(found topology.Workload, kind topology.Kind, now instant) (w *workload, full bool) {
	if w = ws.byFoundName[found]; w == nil {
		name := found
		if i := firstMatch(ws.grouped, found); i >= 0 {
			name.Name = ws.groups[i].Name
		}
		listed := func(patterns []pattern) bool {
			return firstMatch(patterns, found) >= 0 || firstMatch(patterns, name) >= 0
		}
		if listed(ws.exclude) || len(ws.include) > 0 && kind != topology.Node && !listed(ws.include) {
			return nil, false
		}
		if w = ws.byName[name]; w == nil {
			if len(ws.byName) >= ws.limit {
				return nil, true
			}
			w = &workload{name: name}
			ws.byName[name] = w
		}
		if len(ws.byFoundName) < 2*ws.limit { // it only saves matching again
			ws.byFoundName[found] = w
		}
	}
	w.seen = now
	return w, false
}

func (ws *workloads) forget(cutoff instant) {
	clear(ws.byFoundName)
	maps.DeleteFunc(ws.byName, func(_ topology.Workload, w *workload) bool { return w.seen < cutoff })
}

// A pattern is "name", "namespace/name" or "cluster/namespace/name", in which * stands for any text.
type pattern struct {
	*regexp.Regexp
	slashes int
}

func newPatterns(texts ...string) (patterns []pattern) {
	for _, text := range texts {
		expression := strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(text, "?")), `\*`, ".*")
		patterns = append(patterns, pattern{regexp.MustCompile("^" + expression + "$"), strings.Count(text, "/")})
	}
	return patterns
}

func firstMatch(patterns []pattern, w topology.Workload) int {
	return slices.IndexFunc(patterns, func(p pattern) bool {
		return p.MatchString(w.Name) || p.slashes > 0 && p.MatchString(w.Namespace+"/"+w.Name) ||
			p.slashes > 1 && p.MatchString(w.Cluster+"/"+w.Namespace+"/"+w.Name)
	})
}
