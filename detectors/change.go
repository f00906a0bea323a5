package detectors

// persistence is the share of its previous value that a changing input is expected
// to keep. The LSTM learns only the rest, which spares its few cells from carrying
// the level of every input.
const persistence = 0.5

// surprise is how far a changing input lies from what was expected, given the
// nearest value inside its healthy range. All are scaled. What lies outside the
// range counts twice, and a gap counts for less high above the mean, where counts
// and rates are noisier. An absent value is no surprise.
func surprise(actual, shown, expected float32) float32 {
	const noisier = 0.2 // per scaled unit, so about twice the noise a whole range above the mean
	outside := actual - shown
	return orZero((actual - expected + outside) / (1 + noisier*max(0, min(actual, expected))))
}

// smooth returns the running mean square after one more deviation.
func smooth(previous, deviation float32) float32 {
	const (
		weight = 0.2   // of the newest deviation
		floor  = 1e-12 // stops the decay short of denormal numbers, which are slow
	)
	return (1-weight)*previous + weight*deviation*deviation + floor
}

// Smoother remembers how one subject has deviated in the inputs of which any
// change counts. Its zero value is ready.
type Smoother struct {
	model  *Ensemble // whose errors the offsets are
	time   float64
	tracks []track // per algorithm and changing input
}

// A track follows one algorithm's errors in one input.
type track struct {
	// square is their running mean square, in tolerances, so that a deviation that
	// lasts scores higher than a blip.
	square float32
	// offset is their slow running mean, which is added to what is expected. Without
	// it, the small shifts that many inputs gather after training add up to a warning.
	offset float32
}

// advance moves on to the row at a time, and returns its weight in the offsets.
func (s *Smoother) advance(e *Ensemble, tracks int, time float64) (weight float32) {
	const (
		day         = 24 * 60 * 60 // any shorter, and the offsets would follow the daily cycle
		longestStep = 60 * 60      // one row says little about a gap before it
	)
	if len(s.tracks) != tracks {
		s.tracks = make([]track, tracks)
	}
	if s.model != e {
		s.model, s.time = e, time
		for i := range s.tracks {
			s.tracks[i].offset = 0
		}
	}
	elapsed := min(max(time-s.time, 0), longestStep)
	s.time = time
	return float32(elapsed / day)
}

// follow takes in the next error, which is net of the offset, and returns the
// smoothed deviation in tolerances.
func (t *track) follow(gap, tolerance, weight float32) float32 {
	const (
		// With this cap on what is carried over, the score is back below 1 within a
		// window of even the largest fault's end.
		largestSquare = 3 * 3
		// An offset this small hides neither a fault that lasts nor one that creeps.
		largestOffset = 0.25
	)
	t.offset += weight * (clamp(t.offset+gap, -largestOffset*tolerance, largestOffset*tolerance) - t.offset)
	square := smooth(t.square, gap/tolerance)
	t.square = min(square, largestSquare)
	return root(square)
}
