package naming

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Sizing holds the options that set limits which hsperfdata does not show.
type Sizing struct {
	MaxMetaspace int64 // in bytes; 0 if it is not set
	MaxDirect    int64 // likewise

	activeProcessors int64
	ignoresContainer bool
}

// Sizing picks those options out.
func (c Command) Sizing() Sizing {
	return Sizing{
		MaxMetaspace:     parseSize(lastValue(c.options, "-XX:MaxMetaspaceSize=")),
		MaxDirect:        parseSize(lastValue(c.options, "-XX:MaxDirectMemorySize=")),
		activeProcessors: parseSize(lastValue(c.options, "-XX:ActiveProcessorCount=")),
		ignoresContainer: slices.Contains(c.options, "-XX:-UseContainerSupport"),
	}
}

// Processors returns what Runtime.availableProcessors does, given the CPUs that
// the process may run on and its cgroup's quota. Anything unknown is 0 or less.
func (s Sizing) Processors(allowed int64, quota float64) int64 {
	switch {
	case s.activeProcessors > 0:
		return s.activeProcessors
	case quota <= 0 || s.ignoresContainer:
		return allowed
	default:
		return min(allowed, int64(math.Ceil(quota)))
	}
}

// parseSize reads a number such as 256m, and returns 0 for anything else.
func parseSize(text string) int64 {
	digits := strings.TrimRight(text, "kKmMgGtT")
	shift := map[string]int{"k": 10, "m": 20, "g": 30, "t": 40}[strings.ToLower(text[len(digits):])]
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || n < 0 || n > math.MaxInt64>>shift {
		return 0
	}
	return n << shift
}
