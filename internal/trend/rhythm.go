package trend

import "time"

const hoursInDay = 24

// Rhythm is a workload's usual load in each hour of a weekday and of a day at the
// weekend, by UTC. Its zero value knows nothing, and expects load to stay as it is.
type Rhythm struct {
	Load [2 * hoursInDay]float32
	// Seconds is for how long each hour has been watched, up to rhythmMemory.
	Seconds [2 * hoursInDay]float32
}

// rhythmMemory has an hour follow about its last four days.
const rhythmMemory = 4 * 60 * 60

func slotOf(t time.Time) int {
	t = t.UTC()
	if day := t.Weekday(); day == time.Saturday || day == time.Sunday {
		return hoursInDay + t.Hour()
	}
	return t.Hour()
}

// Note takes in a load that stands for so many seconds.
func (r *Rhythm) Note(at time.Time, load, seconds float32) {
	if slot := slotOf(at); load >= 0 && seconds > 0 {
		r.Seconds[slot] = min(r.Seconds[slot]+seconds, rhythmMemory)
		r.Load[slot] += (load - r.Load[slot]) * min(1, seconds/r.Seconds[slot])
	}
}

// expected fills in the hours that have not been seen: from the other kind of
// day, or else from the mean. Load never quite stops, so that every task ends.
func (r *Rhythm) expected() (load [2 * hoursInDay]float64) {
	var sum, seen float64
	for slot, seconds := range r.Seconds {
		if seconds > 0 {
			sum, seen = sum+float64(r.Load[slot]), seen+1
		}
	}
	mean := 1.0
	if sum > 0 {
		mean = sum / seen
	}
	for slot := range load {
		load[slot] = mean
		for _, from := range [...]int{(slot + hoursInDay) % len(load), slot} {
			if r.Seconds[from] > 0 {
				load[slot] = max(float64(r.Load[from]), mean/100)
			}
		}
	}
	return load
}

// timeFor returns how many seconds after now it takes to do so many times the work that was done since then.
func (r *Rhythm) timeFor(times float64, since, now time.Time) (seconds float64) {
	const week = 7 * hoursInDay * time.Hour
	load, weekly := r.expected(), 0.0
	for hour := range hoursInDay {
		weekly += (5*load[hour] + 2*load[hoursInDay+hour]) * time.Hour.Seconds()
	}
	weeks := now.Sub(since) / week
	work := float64(weeks) * weekly
	for at := since.Add(weeks * week); at.Before(now); {
		span := min(untilNextHour(at), now.Sub(at))
		work, at = work+load[slotOf(at)]*span.Seconds(), at.Add(span)
	}

	if work *= times; work > weekly { // so far off, the hour hardly matters
		return work / weekly * week.Seconds()
	}
	for {
		span, rate := untilNextHour(now), load[slotOf(now)]
		if !(work > rate*span.Seconds()) {
			return seconds + work/rate
		}
		work, seconds, now = work-rate*span.Seconds(), seconds+span.Seconds(), now.Add(span)
	}
}

func untilNextHour(t time.Time) time.Duration { return t.Truncate(time.Hour).Add(time.Hour).Sub(t) }
