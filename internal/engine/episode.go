package engine

import (
	"math"
	"slices"

	modelstore "github.com/foreshock/foreshock/model-store"
)

// An episode is a few consecutive rows of one entity. Episodes are most of a
// gateway's memory, so a column that holds still, as a limit does, is kept once.
type episode struct {
	entity       string
	first, last  float64   // the times of its rows, in seconds since 1970
	columns      []uint16  // those that hold still come first
	values       []float32 // column by column
	rows, steady uint16    // steady counts the columns that hold still
}

// packer makes episodes. Its zero value is ready.
type packer struct {
	steady, moving struct {
		columns []uint16
		values  []float32
	}
}

// add takes the next episode's values of a column, oldest first.
func (p *packer) add(column uint16, values []float32) {
	part := &p.moving
	if !slices.ContainsFunc(values, func(x float32) bool { return math.Float32bits(x) != math.Float32bits(values[0]) }) {
		part, values = &p.steady, values[:1]
	}
	part.columns, part.values = append(part.columns, column), append(part.values, values...)
}

// finish returns the episode of the columns that were added.
func (p *packer) finish(entity string, first, last float64, rows int) episode {
	s, m := &p.steady, &p.moving
	e := episode{entity, first, last, slices.Concat(s.columns, m.columns), slices.Concat(s.values, m.values), uint16(rows), uint16(len(s.columns))}
	s.columns, s.values, m.columns, m.values = s.columns[:0], s.values[:0], m.columns[:0], m.values[:0]
	return e
}

// fromHistory copies a full history, less the columns in which it has nothing.
func (p *packer) fromHistory(entity string, h *history) episode {
	var rows [episodeRows]row
	for i := range rows {
		rows[i] = h.row(episodeRows - 1 - i)
	}
	for column := range h.width {
		var values [episodeRows]float32
		for i, row := range &rows {
			values[i] = row[column]
		}
		if slices.ContainsFunc(values[:], func(x float32) bool { return !absent(x) }) {
			p.add(uint16(column), values[:])
		}
	}
	return p.finish(entity, h.times[h.index(episodeRows-1)], h.times[h.newest], episodeRows)
}

func (p *packer) fromStored(stored *modelstore.Episode) episode {
	values := make([]float32, stored.Rows())
	for j, column := range stored.Columns {
		for i := range values {
			values[i] = stored.Values[i*len(stored.Columns)+j]
		}
		p.add(column, values)
	}
	return p.finish(stored.Entity, stored.First, stored.Last, len(values))
}

// column returns the values of the j-th column: one if it holds still, or else one for each row.
func (e *episode) column(j int) []float32 {
	rows, steady := int(e.rows), int(e.steady)
	if j < steady {
		return e.values[j:][:1]
	}
	return e.values[steady+(j-steady)*rows:][:rows]
}

func (e *episode) unpack() modelstore.Episode {
	width := len(e.columns)
	values := make([]float32, int(e.rows)*width)
	for j := range width {
		column := e.column(j)
		for i := range int(e.rows) {
			values[i*width+j] = column[min(i, len(column)-1)]
		}
	}
	return modelstore.Episode{Entity: e.entity, First: e.first, Last: e.last, Columns: e.columns, Values: values}
}
