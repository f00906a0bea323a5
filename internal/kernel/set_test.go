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
	slice  func(n int) []float32
}

func newArena(seed uint64) *arena {
	a := &arena{Rand: rand.New(rand.NewPCG(seed, 0)), memory: make([]float32, 3000)}
	for i := range a.memory {
		a.memory[i] = 4*a.Float32() - 2
	}
	used := 0
	a.slice = func(n int) []float32 {
		used += 8 + a.IntN(8) + n
		return a.memory[used-n : used : used]
	}
	return a
}

// calls runs each kernel of a set with n as the size that is cut into vectors.
var calls = map[string]func(s *set, a *arena, n int){
	"multiply": func(s *set, a *arena, n int) {
		d := Dims{a.IntN(20), a.IntN(20), n}
		c, left, right := a.slice(d.Rows*n), a.slice(d.Rows*d.Inner), a.slice(d.Inner*n)
		s.multiply(d, strides{0, d.Inner, 1}, c, a.slice(n), left, right)
		s.multiply(d, strides{n, 1, d.Rows}, c, c, left, right)
		s.multiply(d, strides{n, 0, 0}, c, c, a.slice(1), right)
	},
	"transpose": func(s *set, a *arena, n int) {
		cols := a.IntN(20)
		s.transpose(a.slice(n*cols), a.slice(n*cols), n, cols)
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
