package regress

import (
	"math"
	"slices"

	"github.com/foreshock/foreshock/detectors/matrix"
)

const (
	bins         = 128
	smallestLeaf = 10
)

// grower adds regression trees to a forest. Each input is cut into bins once,
// so that finding a split is a pass over a histogram and needs no sorting.
type grower struct {
	forest   *Forest
	residual []float32 // what the next tree is fitted to
	weight   float32   // of each tree

	edges  [][bins]float32 // per input, the top of each bin
	binned []uint8         // row by row

	histograms []histogram // one per level of the tree
	spare      []int32
	onLeaf     func(rows []int32, value float32)
}

// histogram totals the residuals per input and bin.
type histogram [][bins]total

type total struct{ sum, n float32 }

func newGrower(d Data, depth int, weight float32) *grower {
	g := &grower{
		forest: &Forest{Base: mean(d.Y)}, residual: slices.Clone(d.Y), weight: weight,
		edges: quantileEdges(d.X), binned: make([]uint8, len(d.X.Data)),
	}
	for i := range g.residual {
		g.residual[i] -= g.forest.Base
		// A binary search for each input. They take turns, so that none waits for its last step.
		row := d.X.Row(i)
		binned, edges := g.binned[i*len(row):][:len(row)], g.edges[:len(row)]
		for half := uint8(bins / 2); half > 0; half /= 2 {
			for j, x := range row {
				binned[j] += half & -uint8(count(x > edges[j][(binned[j]+half-1)%bins]))
			}
		}
	}
	for range depth {
		g.histograms = append(g.histograms, make(histogram, d.X.Cols))
	}
	return g
}

// quantileEdges cuts each column at its quantiles, more finely towards both
// ends: the rare rows there have the largest errors.
func quantileEdges(x matrix.Dense) [][bins]float32 {
	edges := make([][bins]float32, x.Cols)
	column := make([]float32, min(x.Rows, 16*bins))
	for j := range edges {
		for i := range column {
			column[i] = x.Row(i * x.Rows / len(column))[j]
		}
		slices.Sort(column)
		for b := range bins - 1 {
			quantile := (1 - math.Cos(math.Pi*float64(b+1)/bins)) / 2
			edges[j][b] = column[int(quantile*float64(len(column)))]
		}
		edges[j][bins-1] = math.MaxFloat32
	}
	return edges
}

// addTree grows a tree on rows, which it reorders, and tells onLeaf of each leaf.
func (g *grower) addTree(rows []int32, onLeaf func(rows []int32, value float32)) {
	root := len(g.forest.Nodes)
	g.forest.Roots, g.forest.Nodes = append(g.forest.Roots, int32(root)), append(g.forest.Nodes, Node{})
	g.onLeaf, g.spare = onLeaf, slices.Grow(g.spare[:0], len(rows))[:len(rows)]

	h := g.histograms[0]
	g.fill(h, rows)
	var all total
	for _, t := range h[0] {
		all = total{all.sum + t.sum, all.n + t.n}
	}
	g.grow(root, rows, all, h, g.histograms[1:])
}

// grow makes a node of rows, whose histogram is h, or nil at the last level.
func (g *grower) grow(node int, rows []int32, all total, h histogram, below []histogram) {
	input, bin, low, ok := h.bestSplit(all)
	if !ok {
		g.forest.Nodes[node].Value = g.weight * all.sum / all.n
		g.onLeaf(rows, g.forest.Nodes[node].Value)
		return
	}
	left := len(g.forest.Nodes)
	g.forest.Nodes = append(g.forest.Nodes, Node{}, Node{})
	g.forest.Nodes[node] = Node{int32(left), uint8(input), g.edges[input][bin]}

	type child struct {
		node int
		rows []int32
		total
	}
	cut := g.partition(rows, input, uint8(bin))
	small, large := child{left, rows[:cut], low}, child{left + 1, rows[cut:], total{all.sum - low.sum, all.n - low.n}}
	if small.n > large.n {
		small, large = large, small
	}
	if len(below) == 0 {
		g.grow(small.node, small.rows, small.total, nil, nil)
		g.grow(large.node, large.rows, large.total, nil, nil)
		return
	}
	// Only the smaller child is counted: the larger is what remains of the parent.
	g.fill(below[0], small.rows)
	h.subtract(below[0])
	g.grow(small.node, small.rows, small.total, below[0], below[1:])
	g.grow(large.node, large.rows, large.total, h, below[1:])
}

func (g *grower) fill(h histogram, rows []int32) {
	clear(h)
	for _, row := range rows {
		residual := g.residual[row]
		for j, bin := range g.binned[int(row)*len(h):][:len(h)] {
			t := &h[j][bin%bins]
			t.sum += residual
			t.n++
		}
	}
}

// partition moves the rows at or under a bin to the front, and counts them.
func (g *grower) partition(rows []int32, input int, bin uint8) int {
	low, high, column, inputs, spare := 0, 0, g.binned[input:], len(g.edges), g.spare
	for _, row := range rows {
		rows[low], spare[high] = row, row
		above := count(column[int(row)*inputs] > bin)
		low, high = low+1-above, high+above
	}
	copy(rows[low:], spare[:high])
	return low
}

func (h histogram) subtract(part histogram) {
	for j := range h {
		whole, part := &h[j], &part[j]
		for b := range whole {
			whole[b].sum -= part[b].sum
			whole[b].n -= part[b].n
		}
	}
}

// bestSplit finds the cut that lowers the squared error most, with the total under it.
func (h histogram) bestSplit(all total) (input, bin int, low total, ok bool) {
	var best float32
	average := all.sum / all.n
	for j := range h {
		var under total
		for b, t := range &h[j] {
			under = total{under.sum + t.sum, under.n + t.n}
			if all.n-under.n < smallestLeaf {
				break
			}
			excess, spread := under.sum-average*under.n, under.n*(all.n-under.n)
			if excess*excess > best*spread && under.n >= smallestLeaf {
				best, input, bin, low, ok = excess*excess/spread, j, b, under, true
			}
		}
	}
	return input, bin, low, ok
}
