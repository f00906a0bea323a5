package regress

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"github.com/foreshock/foreshock/detectors/descent"
	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/internal/kernel"
)

// Network is a perceptron with one hidden layer of rectified units.
type Network struct {
	Hidden int
	// Weights holds the inputs × Hidden matrix, the hidden biases, the output
	// weights and the output bias.
	Weights []float32
}

const mostHidden = 64

type layers struct{ in, bias, out, outBias matrix.Dense }

func carve(weights []float32, inputs, hidden int) layers {
	c := kernel.Carver(weights)
	return layers{c.Next(inputs, hidden), c.Next(1, hidden), c.Next(1, hidden), c.Next(1, 1)}
}

func weightCount(inputs, hidden int) int { return (inputs+2)*hidden + 1 }

// Predict returns the network's estimate for x.
func (n *Network) Predict(x []float32) float32 {
	l := carve(n.Weights, len(x), n.Hidden)
	var room [mostHidden]float32
	hidden := matrix.Dense{Rows: 1, Cols: n.Hidden, Data: room[:n.Hidden]}
	l.excite(hidden, matrix.Dense{Rows: 1, Cols: len(x), Data: x})
	return l.output(hidden.Data)
}

// Validate checks the number of weights, and that they are finite.
func (n *Network) Validate(inputs int) error {
	if n.Hidden < 1 || n.Hidden > mostHidden || len(n.Weights) != weightCount(inputs, n.Hidden) || !kernel.Finite(n.Weights) {
		return errors.New("the perceptron's weights are malformed")
	}
	return nil
}

func (l layers) excite(hidden, x matrix.Dense) {
	hidden.Fill(l.bias.Data)
	kernel.MulAdd(hidden, x, l.in)
}

func (l layers) output(hidden []float32) float32 {
	sum := l.outBias.Data[0]
	for j, w := range l.out.Data {
		sum += w * hidden[j] * float32(count(hidden[j] > 0))
	}
	return sum
}

func fitNetwork(ctx context.Context, p Params, d Data, rng *rand.Rand) (Model, error) {
	inputs := d.X.Cols
	n := &Network{Hidden: p.Hidden, Weights: make([]float32, weightCount(inputs, p.Hidden))}
	l := carve(n.Weights, inputs, p.Hidden)
	for _, layer := range []matrix.Dense{l.in, l.out} {
		for i := range layer.Data {
			layer.Data[i] = float32(rng.NormFloat64() / math.Sqrt(float64(inputs+p.Hidden)))
		}
	}
	x, xScales := standardize(d.X)
	y, yScales := standardize(matrix.Dense{Rows: len(d.Y), Cols: 1, Data: d.Y})
	examples := make([]int, len(d.Y))
	for i := range examples {
		examples[i] = i
	}

	var batch, hidden matrix.Dense
	schedule := descent.Schedule{Epochs: p.Epochs, Batch: 64, Rate: 0.01, Anneal: true}
	err := schedule.Minimize(ctx, n.Weights, examples, rng, func(dst []float32, rows []int) {
		slope := carve(dst, inputs, p.Hidden)
		batch.Gather(x, rows)
		hidden.Resize(len(rows), p.Hidden)
		l.excite(hidden, batch)
		for i, row := range rows {
			units := hidden.Row(i)
			miss := (l.output(units) - y.Data[row]) / float32(len(rows))
			slope.outBias.Data[0] += miss
			for j, unit := range units {
				active := miss * float32(count(unit > 0))
				slope.out.Data[j] += active * unit
				units[j] = active * l.out.Data[j] // from here on, the unit's gradient
			}
		}
		kernel.AddRows(slope.bias.Data, hidden)
		kernel.MulAddT(slope.in, batch, hidden)
	})
	l.absorb(xScales, yScales[0])
	return n, err
}

type scale struct{ centre, spread float32 }

// standardize returns m with each column at mean 0 and deviation 1.
func standardize(m matrix.Dense) (matrix.Dense, []scale) {
	var columns, standard matrix.Dense
	kernel.Transpose(&columns, m)
	scales := make([]scale, m.Cols)
	for j := range scales {
		column := columns.Row(j)
		centre, squares := mean(column), 0.0
		for _, v := range column {
			squares += float64(v-centre) * float64(v-centre)
		}
		spread := float32(math.Sqrt(squares / float64(m.Rows)))
		if spread == 0 {
			spread = float32(math.Inf(1)) // nothing can be learned from it, so it gets no weight
		}
		for i, v := range column {
			column[i] = (v - centre) / spread
		}
		scales[j] = scale{centre, spread}
	}
	kernel.Transpose(&standard, columns)
	return standard, scales
}

// absorb folds the scaling into the weights, so that they take and give plain values.
func (l layers) absorb(inputs []scale, output scale) {
	for j, s := range inputs {
		row := l.in.Row(j)
		for k := range row {
			row[k] /= s.spread
		}
		kernel.AddScaled(l.bias.Data, -s.centre, row)
	}
	if math.IsInf(float64(output.spread), 0) {
		output.spread = 0
	}
	for k := range l.out.Data {
		l.out.Data[k] *= output.spread
	}
	l.outBias.Data[0] = l.outBias.Data[0]*output.spread + output.centre
}
