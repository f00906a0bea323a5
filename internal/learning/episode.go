package learning

import (
	"math"

	"github.com/foreshock/foreshock/internal/engine"
	"github.com/foreshock/foreshock/internal/nan"
	"github.com/foreshock/foreshock/internal/signals"
)

// Episode is a few consecutive healthy rows of one entity.
type Episode struct {
	Entity      string
	First, Last float64   // the times of its rows, in seconds since 1970
	Columns     []uint16  // those of the schema that it has
	Values      []float32 // row by row, NaN where absent
}

func (e *Episode) rows() int { return len(e.Values) / len(e.Columns) }

// packedEpisode is an Episode as a training set keeps it. Episodes are much of
// a gateway's heap, so a column that holds still, as a limit does, is kept once.
type packedEpisode struct {
	entity       string
	first, last  float64
	columns      []uint16  // those that hold still come first
	values       []float32 // column by column
	rows, steady uint16    // steady counts the columns that hold still
}

// usualWidth sizes buffers that then stay off the heap, for all but wide tables.
const usualWidth = 48

// packWindow copies a full window, less the columns in which it has nothing and those withheld.
func packWindow(entity string, w *engine.Window, withheld signals.Set) packedEpisode {
	const oldest = engine.WindowRows - 1
	columns, values := make([]uint16, 0, usualWidth), make([]float32, 0, engine.WindowRows*usualWidth)
	for column := range w.Row(0) {
		for age := range engine.WindowRows {
			if !nan.Is(w.Row(age)[column]) && !withheld.Has(column) {
				columns = append(columns, uint16(column))
				break
			}
		}
	}
	if len(columns) == 0 {
		return packedEpisode{}
	}
	for age := oldest; age >= 0; age-- {
		row := w.Row(age)
		for _, column := range columns {
			values = append(values, row[column])
		}
	}
	p := packedEpisode{entity: entity, first: w.Time(oldest), last: w.Time(0)}
	p.fill(columns, values)
	return p
}

func (e *Episode) pack() packedEpisode {
	p := packedEpisode{entity: e.Entity, first: e.First, last: e.Last}
	p.fill(e.Columns, e.Values)
	return p
}

// fill copies values, which are given row by row.
func (p *packedEpisode) fill(columns []uint16, values []float32) {
	rows, width := len(values)/len(columns), len(columns)
	steady, moving := make([]int, 0, usualWidth), make([]int, 0, usualWidth) // places in columns
	for j := range width {
		if holdsStill(values[j:], width) {
			steady = append(steady, j)
		} else {
			moving = append(moving, j)
		}
	}
	p.rows, p.steady = uint16(rows), uint16(len(steady))
	p.columns, p.values = make([]uint16, 0, width), make([]float32, 0, len(steady)+rows*len(moving))
	for _, j := range steady {
		p.columns, p.values = append(p.columns, columns[j]), append(p.values, values[j])
	}
	for _, j := range moving {
		p.columns = append(p.columns, columns[j])
		for i := range rows {
			p.values = append(p.values, values[i*width+j])
		}
	}
}

// holdsStill reports whether every stride-th value equals the first. It compares
// bits, so that a column of NaN holds still too.
func holdsStill(values []float32, stride int) bool {
	for at := stride; at < len(values); at += stride {
		if math.Float32bits(values[at]) != math.Float32bits(values[0]) {
			return false
		}
	}
	return true
}

// column returns the values of the j-th column: one if it holds still, or else one for each row.
func (p *packedEpisode) column(j int) []float32 {
	rows, steady := int(p.rows), int(p.steady)
	if j < steady {
		return p.values[j:][:1]
	}
	return p.values[steady+(j-steady)*rows:][:rows]
}

func (p *packedEpisode) unpack() Episode {
	width := len(p.columns)
	values := make([]float32, int(p.rows)*width)
	for j := range width {
		column := p.column(j)
		for i := range int(p.rows) {
			values[i*width+j] = column[min(i, len(column)-1)]
		}
	}
	return Episode{Entity: p.entity, First: p.first, Last: p.last, Columns: p.columns, Values: values}
}
