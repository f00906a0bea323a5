package input

import (
	"fmt"
	"strings"
	"time"

	"github.com/prometheus/common/model"
)

// Period is a stretch of time, both ends included. A zero end is open.
type Period struct{ From, To time.Time }

func (p Period) contains(t time.Time) bool {
	return !t.Before(p.From) && (p.To.IsZero() || !t.After(p.To))
}

// ParsePeriod reads "FROM..TO", where each is a time as for NewPeriod.
func ParsePeriod(text string, now time.Time) (p Period, err error) {
	from, to, ok := strings.Cut(text, "..")
	if !ok || from == "" && to == "" {
		return p, fmt.Errorf("%q is no period; write FROM..TO, as in 2026-03-01T14:00..2026-03-01T16:30", text)
	}
	return NewPeriod(from, to, now)
}

// NewPeriod reads two times. Each is a date with or without a time of day, in
// UTC unless it has an offset; or a duration before now, such as 7d; or empty.
func NewPeriod(from, to string, now time.Time) (p Period, err error) {
	if p.From, err = parseTime(from, now); err != nil {
		return p, err
	}
	if p.To, err = parseTime(to, now); err != nil {
		return p, err
	}
	if !p.To.IsZero() && !p.From.Before(p.To) {
		return p, fmt.Errorf("the period from %s to %s is empty; the earlier time comes first", from, to)
	}
	return p, nil
}

func parseTime(text string, now time.Time) (time.Time, error) {
	if text = strings.TrimSpace(text); text == "" {
		return time.Time{}, nil
	}
	if ago, err := model.ParseDuration(text); err == nil {
		return now.Add(-time.Duration(ago)), nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is no time; write 2026-03-01T14:00, with an offset unless it is UTC, or how long ago, as in 36h or 7d", text)
}
