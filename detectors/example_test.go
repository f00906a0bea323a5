package detectors_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/detectors/matrix"
)

// This trains on a service whose CPU follows its requests, and then scores a
// busy moment and a moment in which CPU is burnt for nothing.
func Example() {
	const rows = 500
	healthy := &detectors.Data{
		Inputs: []detectors.Input{
			{Name: "requests"},
			{Name: "cpu", Harm: detectors.Rise, Slack: 0.05, FollowsLoad: true},
		},
		Load: "requests",
		Rows: matrix.New(rows, 2),
	}
	for i := range rows {
		requests := float32(100 + 50*math.Sin(float64(i)/20))
		copy(healthy.Rows.Row(i), []float32{requests, 0.004 * requests})
	}
	detector, err := detectors.TrainEnsemble(context.Background(), healthy, detectors.EnsembleSettings(), 1)
	if err != nil {
		log.Fatal(err)
	}

	var scratch detectors.Scratch
	for _, now := range [][]float32{{300, 1.2}, {100, 1.2}} {
		// The row to score comes last, after those that led up to it.
		window := matrix.New(detector.Lookback()+1, 2)
		window.Fill(now)
		subjects := []detectors.Subject{{Smoother: new(detectors.Smoother)}}
		score := detector.Score(&scratch, window, subjects, detectors.Everyone)[0]
		fmt.Printf("%v requests on %v cores: %.1f expected, anomalous: %v\n", now[0], now[1], score.Expected[1], score.Combined > 1)
	}
	// Output:
	// 300 requests on 1.2 cores: 1.2 expected, anomalous: false
	// 100 requests on 1.2 cores: 0.4 expected, anomalous: true
}
