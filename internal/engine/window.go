package engine

import (
	"slices"
	"time"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/nan"
)

// WindowRows is enough for any detector to score the newest row.
const WindowRows = detectors.MaxLookback + 1

// Window is an entity's latest consecutive rows, in a ring. A row's age is how
// many rows came after it.
type Window struct {
	values []float32 // WindowRows rows of the same width, NaN where absent
	width  int
	newest int
	length int
	times  [WindowRows]float64
}

// Row returns the row of an age, under the columns of the group's schema.
func (w *Window) Row(age int) []float32 { return w.values[w.index(age)*w.width:][:w.width] }

// Time returns the time of that row, in seconds since 1970.
func (w *Window) Time(age int) float64 { return w.times[w.index(age)] }

// Seconds returns t as rows have it: in seconds since 1970, to the millisecond.
func Seconds(t time.Time) float64 { return float64(t.UnixMilli()) / 1000 }

func (w *Window) index(age int) int { return (w.newest - age + WindowRows) % WindowRows }

func (w *Window) add(at time.Time, row []float32) {
	if len(row) > w.width {
		w.widen(len(row))
	}
	w.newest, w.length = (w.newest+1)%WindowRows, min(w.length+1, WindowRows)
	w.times[w.newest] = Seconds(at)
	newest := w.Row(0)
	for column := copy(newest, row); column < w.width; column++ {
		newest[column] = nan.Value()
	}
}

func (w *Window) widen(width int) {
	wider := slices.Repeat([]float32{nan.Value()}, WindowRows*width)
	for i := range WindowRows {
		copy(wider[i*width:], w.values[i*w.width:][:w.width])
	}
	w.values, w.width = wider, width
}

// cell returns a column of a row, which may be one that the entity has never had.
func cell(row []float32, column int) float32 {
	if column >= 0 && column < len(row) {
		return row[column]
	}
	return nan.Value()
}
