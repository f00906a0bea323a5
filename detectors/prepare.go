package detectors

import (
	"slices"

	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/internal/nan"
)

// roles sorts an Ensemble's inputs by what the algorithms do with them.
type roles struct {
	context, watched []int
	// changing lists the watched inputs in which any change counts. Their past is
	// context. That of the others is not, or the algorithms would follow a fault.
	changing []int
}

func (r *roles) assign(inputs []Input) {
	r.context, r.watched, r.changing = r.context[:0], r.watched[:0], r.changing[:0]
	for j := range inputs {
		switch inputs[j].Harm {
		case Harmless:
			r.context = append(r.context, j)
		case Change:
			r.watched, r.changing = append(r.watched, j), append(r.changing, j)
		default:
			r.watched = append(r.watched, j)
		}
	}
}

// seriesWidth is at least 1: with nothing to go by, the LSTM reads zeros.
func (r *roles) seriesWidth() int { return max(1, len(r.context)+len(r.changing)) }

// unseenByRBM lists the inputs that the RBM expects from the context. Unlike the other
// algorithms, it then does not follow a fault that lasts. With no context it
// could only expect the mean, so it is shown what k-means is.
func (r *roles) unseenByRBM() []int {
	if len(r.context) == 0 {
		return nil
	}
	return r.changing
}

// unseenByKMeans is the context, where every watched input has its past to go
// by. Times of day and week would only use up centroids.
func (r *roles) unseenByKMeans() []int {
	if len(r.changing) < len(r.watched) {
		return nil
	}
	return r.context
}

// prepareEnsemble returns an Ensemble that has its scales and no algorithms yet,
// and the rows to learn from. It leaves those scaled in s.
func prepareEnsemble(s *Scratch, data *Data, lookback int) (*Ensemble, []int, error) {
	targets, err := data.targets(lookback)
	if err != nil {
		return nil, nil, err
	}
	if s.assign(data.Inputs); len(s.watched) == 0 {
		return nil, nil, ErrTooLittleData
	}
	e := &Ensemble{Parts: Parts{Inputs: data.Inputs}}
	for j := range e.Inputs {
		in := &e.Inputs[j]
		// The range goes to about ±3. Going by range rather than variance keeps a
		// rare but healthy spike from drowning out every other input.
		e.Scales = append(e.Scales, fitScale(data.Rows, j, func(low, mean, high float32) (centre, spread float32) {
			return in.compress(mean), max(in.compress(high)/6-in.compress(low)/6, in.Slack/3)
		}))
		if in.Name == data.Load && data.Load != "" {
			e.Load = &Load{Input: j, Peak: wellKnownPeak(data.Rows, j)}
			e.Scales[j].High = e.Load.Peak
		}
	}
	e.scale(s, data.Rows, targets)
	return e, targets, nil
}

// wellKnownPeak is the highest load at which there are enough rows to learn from.
func wellKnownPeak(rows matrix.Dense, column int) float32 {
	const share = 0.97
	var loads []float32
	for i := range rows.Rows {
		if load := rows.Row(i)[column]; load > 0 {
			loads = append(loads, load)
		}
	}
	if len(loads) == 0 {
		return 0
	}
	return quantile(loads, share)
}

// overload is a row's load over the highest in training, and at least 1.
func (e *Ensemble) overload(row []float32) float32 {
	const most = 1000 // keeps what is expected finite after training at rest
	if e.Load == nil || !(row[e.Load.Input] > e.Load.Peak) {
		return 1
	}
	return min(row[e.Load.Input]/e.Load.Peak, most)
}

// scale fills s.actual, s.shown and s.series from rows, as far as the targets need.
// The algorithms are shown each value held inside its healthy range, and an
// absent one as the mean. Otherwise one fault would excuse the next.
func (e *Ensemble) scale(s *Scratch, rows matrix.Dense, targets []int) {
	s.assign(e.Inputs)
	s.actual.Resize(rows.Rows, rows.Cols)
	s.shown.Resize(rows.Rows, rows.Cols)
	for i := range rows.Rows {
		row, columns := rows.Row(i), s.changing
		if len(targets) > 0 && targets[0] == i {
			columns, targets = s.watched, targets[1:]
		}
		overload := e.overload(row)
		for _, columns := range [...][]int{s.context, columns} {
			for _, j := range columns {
				in, scale, x := &e.Inputs[j], &e.Scales[j], row[j]
				if in.FollowsLoad {
					x /= overload
				} else if nan.Is(x) && e.Load != nil && j == e.Load.Input {
					x = e.Load.Peak // which accuses nothing
				}
				actual := scale.apply(in.compress(x))
				shown := actual
				if held := clamp(x, scale.Low, scale.High); held != x {
					shown = orZero(scale.apply(in.compress(held)))
				}
				s.actual.Data[i*rows.Cols+j], s.shown.Data[i*rows.Cols+j] = actual, shown
			}
		}
	}

	// The LSTM reads up to the row before its target, so each row holds the next one's context.
	s.series.Resize(rows.Rows, s.seriesWidth())
	clear(s.series.Data)
	for i := range rows.Rows - 1 {
		appendColumns(appendColumns(s.series.Row(i)[:0], s.shown.Row(i+1), s.context), s.shown.Row(i), s.changing)
	}
}

// describePoints returns the target rows as the RBM or k-means is shown them: a
// changing input holds its previous value, and an unseen one the mean.
func (s *Scratch) describePoints(targets, unseen []int) matrix.Dense {
	s.points.Gather(s.shown, targets)
	for i, row := range targets {
		for _, j := range s.changing {
			s.points.Row(i)[j] = s.shown.Row(row - 1)[j]
		}
	}
	blank(s.points, unseen)
	return s.points
}

func blank(rows matrix.Dense, columns []int) {
	for _, j := range columns {
		for i := range rows.Rows {
			rows.Row(i)[j] = 0
		}
	}
}

// answers returns what the LSTM is to predict of each row.
func (s *Scratch) answers() matrix.Dense {
	answers := s.actual
	answers.Data = slices.Clone(answers.Data)
	for i := 1; i < answers.Rows; i++ {
		for _, j := range s.changing {
			answers.Row(i)[j] -= persistence * s.shown.Row(i - 1)[j]
		}
	}
	return answers
}

func appendColumns(dst, row []float32, columns []int) []float32 {
	dst = slices.Grow(dst, len(columns))
	for _, j := range columns {
		dst = append(dst, row[j])
	}
	return dst
}
