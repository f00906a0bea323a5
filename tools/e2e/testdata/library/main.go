// Command library uses Foreshock's public packages from a module of its own. It
// trains a model, stores it in the directory named, loads it and scores with it.
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"time"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/detectors/matrix"
	modelstore "github.com/foreshock/foreshock/model-store"
	"github.com/foreshock/foreshock/topology"
)

func main() {
	const rows = 300
	ctx := context.Background()
	healthy := &detectors.Data{Inputs: []detectors.Input{{Name: "depth", Harm: detectors.Rise}}, Rows: matrix.New(rows, 1)}
	for i := range rows {
		healthy.Rows.Data[i] = float32(20 + 5*math.Sin(float64(i)/10))
	}
	detector, err := detectors.TrainEnsemble(ctx, healthy, detectors.EnsembleSettings(), 1)
	if err != nil {
		log.Fatal(err)
	}

	store := modelstore.New(modelstore.Directory(os.Args[1]))
	queue := topology.Group{Workload: topology.Workload{Name: "queue"}, Kind: topology.Custom}
	if err := store.SaveModel(ctx, &modelstore.Model{Group: queue, Detector: detector, Step: time.Second, Samples: rows}); err != nil {
		log.Fatal(err)
	}
	model, err := store.LoadModel(ctx, queue)
	if err != nil {
		log.Fatal(err)
	}

	window := matrix.New(model.Detector.Lookback()+1, 1)
	for _, depth := range []float32{20, 200} {
		window.Fill([]float32{depth})
		score := model.Detector.Score(new(detectors.Scratch), window, []detectors.Subject{{Smoother: new(detectors.Smoother)}}, detectors.Everyone)[0]
		fmt.Println(depth, "is anomalous:", score.Combined > 1)
	}
}
