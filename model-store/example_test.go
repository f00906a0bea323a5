package modelstore_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/detectors/matrix"
	modelstore "github.com/foreshock/foreshock/model-store"
	"github.com/foreshock/foreshock/topology"
)

// This trains a detector, stores it as a collector would, and loads it again.
func Example() {
	ctx := context.Background()
	healthy := &detectors.Data{Inputs: []detectors.Input{{Name: "depth", Harm: detectors.Rise}}, Rows: matrix.New(300, 1)}
	for i := range healthy.Rows.Data {
		healthy.Rows.Data[i] = float32(20 + i%5)
	}
	detector, err := detectors.TrainEnsemble(ctx, healthy, detectors.EnsembleSettings(), 1)
	if err != nil {
		log.Fatal(err)
	}

	directory, err := os.MkdirTemp("", "models")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(directory)
	store := modelstore.New(modelstore.Directory(directory))
	queue := topology.Group{Workload: topology.Workload{Namespace: "shop", Name: "queue"}, Kind: topology.Custom}
	if err := store.SaveModel(ctx, &modelstore.Model{Group: queue, Detector: detector, Step: 15 * time.Second}); err != nil {
		log.Print(err)
		return
	}

	model, err := store.LoadModel(ctx, queue)
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Printf("%v watches %s every %v\n", model.Group, model.Detector.Structure().Inputs[0].Name, model.Step)
	// Output: custom shop/queue watches depth every 15s
}
