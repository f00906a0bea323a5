package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// arena hands out random slices at any alignment, with random numbers between
// them as sentinels. Two arenas with one seed hand out the same.
type arena struct {
	*rand.Rand
	memory []float32
	used   int
}

func newArena(seed uint64) *arena {
	a := &arena{Rand: rand.New(rand.NewPCG(seed, 0))}
	a.memory = make([]float32, 4096)
	for i := range a.memory {
		a.memory[i] = 4*a.Float32() - 2
	}
	return a
}

func (a *arena) slice(n int) []float32 {
	a.used += 8 + a.IntN(8) + n
	return a.memory[a.used-n : a.used : a.used]
}

func (a *arena) matrix(rows, cols int) Matrix { return Matrix{rows, cols, a.slice(rows * cols)} }

// calls runs each kernel of a set with n as the size that is cut into vectors.
var calls = map[string]func(s *set, a *arena, n int){
	"multiply": func(s *set, a *arena, n int) {
		rows, inner := 1+a.IntN(19), 1+a.IntN(19)
		c, left := a.matrix(rows, n+1), a.slice(rows*inner)
		starts := []strided{{c.Data, c.Cols, 1}, {a.slice(c.Cols), 0, 1}}
		lefts := []strided{{left, inner, 1}, {left, 1, rows}, {left, 0, 0}}
		s.multiply(c, starts[a.IntN(2)], lefts[a.IntN(3)], a.matrix(inner, c.Cols))
	},
	"transpose": func(s *set, a *arena, n int) {
		src := a.matrix(n, a.IntN(20))
		s.transpose(a.slice(len(src.Data)), src)
	},
	"nearest": func(s *set, a *arena, n int) {
		count, dimensions := 1+a.IntN(11), a.IntN(13)
		index := slices.Repeat([]int32{-1}, n+8)
		s.nearest(index[:n], a.slice(n), a.slice(n*dimensions), a.slice(count*dimensions), count, dimensions)
		for i, out := 0, a.slice(len(index)); i < len(index); i++ {
			out[i] = float32(index[i])
		}
	},
	"addScaled":       func(s *set, a *arena, n int) { s.addScaled(a.slice(n), a.Float32(), a.slice(n)) },
	"product":         func(s *set, a *arena, n int) { s.product(a.slice(n), a.slice(n), a.slice(n)) },
	"addProduct":      func(s *set, a *arena, n int) { s.addProduct(a.slice(n), a.slice(n), a.slice(n)) },
	"logistic":        func(s *set, a *arena, n int) { s.logistic(a.slice(n), a.slice(n), -3, 2, -1, 4) },
	"sigmoidGradient": func(s *set, a *arena, n int) { s.sigmoidGradient(a.slice(n), a.slice(n)) },
	"tanhGradient":    func(s *set, a *arena, n int) { s.tanhGradient(a.slice(n), a.slice(n)) },
	"adamStep": func(s *set, a *arena, n int) {
		square := a.slice(n)
		product(square, square, square)
		s.adamStep(a.slice(n), a.slice(n), a.slice(n), square, 0.1, 0.2, 0.3, 0.4, 0.5)
	},
}

func TestAssemblyMatchesPlainGo(t *testing.T) {
	if !Accelerated() {
		t.Skip("only plain Go runs here")
	}
	for name, call := range calls {
		t.Run(name, func(t *testing.T) {
			for seed := range 300 {
				want, got := newArena(uint64(seed)), newArena(uint64(seed))
				call(&portable, want, seed%50)
				call(&active, got, seed%50)
				for i, w := range want.memory {
					if g := got.memory[i]; !(math.Abs(float64(w-g)) < 2e-5) {
						require.Failf(t, "they differ", "seed %d, at %d: Go gives %v and assembly %v", seed, i, w, g)
					}
				}
			}
		})
	}
}
