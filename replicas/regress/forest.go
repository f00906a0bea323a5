package regress

import (
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/foreshock/foreshock/internal/kernel"
)

// Forest predicts Base plus one leaf of each tree. Boosting and bagging differ
// only in how they grow it.
type Forest struct {
	Base  float32
	Roots []int32
	Nodes []Node
}

// Node is a leaf that holds Value where Left is zero. Otherwise it leads to
// node Left if x[Input] is at most Value, and else to the node after that.
type Node struct {
	Left  int32
	Input uint8
	Value float32
}

// Predict returns the forest's estimate for x.
func (f *Forest) Predict(x []float32) float32 {
	sum := f.Base
	for _, root := range f.Roots {
		n := f.Nodes[root]
		for n.Left != 0 {
			n = f.Nodes[n.Left+int32(count(x[n.Input] > n.Value))]
		}
		sum += n.Value
	}
	return sum
}

// Validate checks that every walk ends at a finite leaf.
func (f *Forest) Validate(inputs int) error {
	for _, root := range f.Roots {
		if root < 0 || int(root) >= len(f.Nodes) {
			return errors.New("a tree has no root")
		}
	}
	for i, n := range f.Nodes {
		descends := n.Left == 0 || (int(n.Left) > i && int(n.Left)+1 < len(f.Nodes))
		if !descends || int(n.Input) >= inputs || !kernel.Finite([]float32{n.Value, f.Base}) {
			return fmt.Errorf("tree node %d is malformed", i)
		}
	}
	return nil
}

// boost fits each tree to what the ones before it have left unexplained.
func boost(p Params, d Data) *Forest {
	g := newGrower(d, p.Depth, p.Rate)
	rows := make([]int32, len(d.Y))
	for range p.Trees {
		for i := range rows {
			rows[i] = int32(i)
		}
		g.addTree(rows, func(leaf []int32, value float32) {
			for _, row := range leaf {
				g.residual[row] -= value
			}
		})
	}
	return g.forest
}

// bag averages trees that each see their own draw of the examples.
func bag(p Params, d Data, rng *rand.Rand) *Forest {
	g := newGrower(d, p.Depth, 1/float32(p.Trees))
	rows := make([]int32, max(1, int(p.Share*float32(len(d.Y)))))
	for range p.Trees {
		for i := range rows {
			rows[i] = rng.Int32N(int32(len(d.Y)))
		}
		g.addTree(rows, func([]int32, float32) {})
	}
	return g.forest
}

// count is 1 for true. It compiles to no branch, which matters where the
// outcome cannot be predicted.
func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
