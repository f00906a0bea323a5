package input

import (
	"bytes"
	"math"
	"regexp"
	"strconv"
)

var (
	newerType = regexp.MustCompile(`^# TYPE \S+ (info|stateset|unknown)$`)
	timed     = regexp.MustCompile(`^([^#].*\}\s*\S+|[^#{\s]+\s+\S+)\s+([\d.e+]+)$`)
)

// classicText rewrites what OpenMetrics adds to the Prometheus text format,
// which is all that the parser reads. Line numbers stay as they are.
func classicText(text []byte) []byte {
	openMetrics := bytes.HasSuffix(bytes.TrimSpace(text), []byte("# EOF"))
	classic := make([]byte, 0, len(text))
	for line := range bytes.Lines(text) {
		switch line = bytes.TrimSpace(line); {
		case newerType.Match(line):
			line = nil
		case openMetrics:
			line, _, _ = bytes.Cut(line, []byte(" # {")) // an exemplar
			line = withMilliseconds(line)
		}
		classic = append(append(classic, line...), '\n')
	}
	return classic
}

// withMilliseconds converts a sample's timestamp, if it has one, from seconds.
func withMilliseconds(line []byte) []byte {
	parts := timed.FindSubmatch(line)
	if parts == nil {
		return line
	}
	seconds, err := strconv.ParseFloat(string(parts[2]), 64)
	if err != nil {
		return line // for the parser to report
	}
	return strconv.AppendInt(append(bytes.Clone(parts[1]), ' '), int64(math.Round(seconds*1000)), 10)
}
