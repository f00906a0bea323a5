package main

import (
	"fmt"
	"time"
)

// A service has failed at the end of the first window in which it passes one of these.
const (
	window          = 10 * time.Second
	maxMeanLatency  = 250 * time.Millisecond
	maxRefusedShare = 0.2
	maxCPUShare     = 0.95
)

// breach is a way in which a window broke the rule.
type breach struct {
	how  string
	slow bool // which a busy machine can cause too
}

// judge applies the rule of failure to a sliding window.
type judge struct {
	cpuLimit float64
	recent   []totals
}

// check takes the next totals, and returns nil unless the window that they end breaks the rule.
func (j *judge) check(now totals) *breach {
	// Half a step of slack keeps jitter from stretching the window by a whole one.
	full := func(from totals) bool { return now.at.Sub(from.at) >= window-step/2 }
	j.recent = append(j.recent, now)
	for len(j.recent) > 1 && full(j.recent[1]) {
		j.recent = j.recent[1:]
	}
	from := j.recent[0]
	if !full(from) {
		return nil
	}
	served, refused := now.served-from.served, now.refused-from.refused
	waited := now.seconds - from.seconds
	cores := (now.cpuSeconds - from.cpuSeconds) / now.at.Sub(from.at).Seconds()
	switch {
	case cores > j.cpuLimit*maxCPUShare:
		return &breach{how: fmt.Sprintf("CPU at %.2f cores", cores)}
	case waited > served*maxMeanLatency.Seconds():
		return &breach{how: fmt.Sprintf("mean latency of %.2f s", waited/served), slow: true}
	case refused > (served+refused)*maxRefusedShare:
		return &breach{how: fmt.Sprintf("%.0f of %.0f requests refused or failed", refused, served+refused), slow: true}
	}
	return nil
}
