package dialect

import (
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/foreshock/foreshock/topology"
)

// An index holds rules by every name that their metrics may arrive under.
type index struct {
	names map[string][]Match
	// endings holds the names that may have a prefix. Each of their own shorter
	// endings is a key too, so that a search can stop at the first unknown word.
	endings map[string][]Match
}

func newIndex() index { return index{map[string][]Match{}, map[string][]Match{}} }

var spellings = func() index {
	x := newIndex()
	for i, d := range all {
		for rank := range d.rules {
			x.addRule(d, i, rank)
		}
	}
	return x
}()

// Lookup returns the rules for a metric name. Every spelling is worked out
// beforehand, so an unrelated name costs one map look-up, and one for each of
// its last few words.
func Lookup(name string) []Match {
	longest := spellings.names[name]
	if longest != nil {
		return longest
	}
	for start := len(name); start > 0; {
		start = wordBefore(name, start)
		matches, ok := spellings.endings[name[start:]]
		if !ok {
			break
		}
		if matches != nil {
			longest = matches
		}
	}
	return longest
}

// startTimes holds the few names under which a JVM pushes the time that it started.
var startTimes = func() map[string][]Match {
	names := map[string][]Match{}
	for name, matches := range spellings.names {
		for _, m := range matches {
			if !m.Scraped && m.Dialect.Kind == topology.JVM && slices.Equal(m.router.rule.terms, into(StartTime)) {
				names[name] = append(names[name], m)
			}
		}
	}
	return names
}()

// LookupStartTime is Lookup for the metrics that give a pushing JVM's start time alone.
func LookupStartTime(name string) []Match { return startTimes[name] }

// wordBefore returns the start of the word that precedes the one at start.
func wordBefore(name string, start int) int {
	for start--; start > 0 && name[start-1] != '_' && name[start-1] != '.'; {
		start--
	}
	return start
}

func (x index) addRule(d *Dialect, number, rank int) {
	rule, router := &d.rules[rank], newRouter(d, rank)
	add := func(pattern string, salt uint64, u unit, suffixes map[string]Part) {
		pattern, prefixed := strings.CutPrefix(pattern, anyPrefix)
		for name, router := range router.expand(pattern) {
			stems := []string{name, translate(name)}
			if d.lowerCase {
				stems = append(stems, strings.ToLower(stems[0]), strings.ToLower(stems[1]))
			}
			for _, stem := range slices.Compact(stems) {
				m := Match{Dialect: d, Channel: uint64(2 * number), Scraped: !strings.Contains(stem, "."), unit: u, router: router}
				if m.Scraped {
					m.Channel++
				}
				for spelled, scale := range withUnits(stem, u) {
					for suffix, part := range suffixes {
						m.scale, m.Part, m.Salt = scale, part, salt+router.salt+uint64(part)
						x.put(spelled+suffix, prefixed, m)
					}
				}
			}
		}
	}
	suffixes := typeSuffixes[rule.Form]
	if rule.count != "" {
		suffixes = map[string]Part{"": SumPart, "_total": SumPart}
		add(rule.count, xxh3.HashString(rule.count), unitless, map[string]Part{"": CountPart, "_total": CountPart})
	}
	for _, name := range append([]string{rule.name}, rule.or...) {
		add(name, xxh3.HashString(rule.name), rule.unit, suffixes)
	}
	for _, name := range rule.also {
		add(name, xxh3.HashString(name), rule.unit, suffixes)
	}
}

// put enters a match, unless its rule has come to the same spelling in another way.
func (x index) put(name string, prefixed bool, m Match) {
	table := x.names
	if prefixed {
		table = x.endings
		for start := wordBefore(name, len(name)); start > 0; start = wordBefore(name, start) {
			if _, ok := table[name[start:]]; !ok {
				table[name[start:]] = nil
			}
		}
	}
	if !slices.ContainsFunc(table[name], func(other Match) bool { return other.router.rule == m.router.rule }) {
		table[name] = append(table[name], m)
	}
}

var typeSuffixes = [...]map[string]Part{
	Level:   {"": Whole},
	Nonzero: {"": Whole},
	Counter: {"": Whole, "_total": Whole},
	Timer:   {"": Whole, "_sum": SumPart, "_count": CountPart},
}

// withUnits returns the name with and without unit suffixes, and the scale that each states.
func withUnits(name string, u unit) map[string]float64 {
	names := map[string]float64{name: u.onlyScale()}
	for word, scale := range scales[u] {
		names[name+"_"+word] = scale
	}
	return names
}

func inPrometheusNames(c rune) bool {
	return c == '_' || c == ':' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

func translate(name string) string {
	return strings.Map(func(c rune) rune {
		if inPrometheusNames(c) {
			return c
		}
		return '_'
	}, name)
}
