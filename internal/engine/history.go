package engine

import (
	"math"
	"slices"
	"time"
)

// history is an entity's latest consecutive rows, in a ring.
type history struct {
	values []float32 // episodeRows rows of the same width, NaN where absent
	width  int
	newest int
	length int
	times  [episodeRows]float64
}

func (h *history) add(at time.Time, row []float32) {
	if len(row) > h.width {
		h.widen(len(row))
	}
	h.newest, h.length = (h.newest+1)%episodeRows, min(h.length+1, episodeRows)
	h.times[h.newest] = seconds(at)
	newest := h.row(0)
	for column := copy(newest, row); column < h.width; column++ {
		newest[column] = float32(math.NaN())
	}
}

func (h *history) widen(width int) {
	wider := slices.Repeat([]float32{float32(math.NaN())}, episodeRows*width)
	for i := range episodeRows {
		copy(wider[i*width:], h.values[i*h.width:][:h.width])
	}
	h.values, h.width = wider, width
}

func (h *history) index(age int) int { return (h.newest - age + episodeRows) % episodeRows }

// row returns the row that came age rows before the newest.
func (h *history) row(age int) row { return h.values[h.index(age)*h.width:][:h.width] }

type row []float32

// at returns a column, which may be one that the entity has never had.
func (r row) at(column int) float32 {
	if column >= 0 && column < len(r) {
		return r[column]
	}
	return float32(math.NaN())
}
