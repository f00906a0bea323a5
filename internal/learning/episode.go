package learning

import (
	"math"

	"github.com/foreshock/foreshock/internal/engine"
	"github.com/foreshock/foreshock/internal/nan"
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

// packWindow copies a full window, less the columns in which it has nothing.
func packWindow(entity string, w *engine.Window) packedEpisode {
	const oldest = engine.WindowRows - 1
	e := Episode{Entity: entity, First: w.Time(oldest), Last: w.Time(0)}
	for column := range w.Row(0) {
		for age := range engine.WindowRows {
			if !nan.Is(w.Row(age)[column]) {
				e.Columns = append(e.Columns, uint16(column))
				break
			}
		}
	}
	if len(e.Columns) == 0 {
		return packedEpisode{}
	}
	e.Values = make([]float32, 0, engine.WindowRows*len(e.Columns))
	for age := oldest; age >= 0; age-- {
		row := w.Row(age)
		for _, column := range e.Columns {
			e.Values = append(e.Values, row[column])
		}
	}
	return e.pack()
}

func (e *Episode) pack() packedEpisode {
	rows, width := e.rows(), len(e.Columns)
	var steady, moving []int // places in e.Columns
	for j := range width {
		if e.holdsStill(j) {
			steady = append(steady, j)
		} else {
			moving = append(moving, j)
		}
	}
	p := packedEpisode{
		entity: e.Entity, first: e.First, last: e.Last, rows: uint16(rows), steady: uint16(len(steady)),
		columns: make([]uint16, 0, width), values: make([]float32, 0, len(steady)+rows*len(moving)),
	}
	for _, j := range steady {
		p.columns, p.values = append(p.columns, e.Columns[j]), append(p.values, e.Values[j])
	}
	for _, j := range moving {
		p.columns = append(p.columns, e.Columns[j])
		for i := range rows {
			p.values = append(p.values, e.Values[i*width+j])
		}
	}
	return p
}

// holdsStill compares bits, so that a column of NaN does too.
func (e *Episode) holdsStill(j int) bool {
	for at := j; at < len(e.Values); at += len(e.Columns) {
		if math.Float32bits(e.Values[at]) != math.Float32bits(e.Values[j]) {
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
