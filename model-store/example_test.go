package modelstore_test

import (
	"context"
	"fmt"
	"log"

	modelstore "github.com/foreshock/foreshock/model-store"
	"github.com/foreshock/foreshock/topology"
)

// This reads a model from a collector's directory. Its Detector is ready to score with.
func Example() {
	store := modelstore.New(modelstore.Directory("testdata/v1/default"))
	checkout := topology.Group{Workload: topology.Workload{Namespace: "shop", Name: "checkout"}, Kind: topology.JVM, Container: "app"}
	model, err := store.LoadModel(context.Background(), checkout)
	if err != nil || model == nil {
		log.Fatal("no model: ", err)
	}
	fmt.Printf("%v: %d samples, %v apart\n", model.Group, model.Samples, model.Step)
	for _, input := range model.Detector.Describe().Inputs {
		fmt.Println(input.Name)
	}
	// Output:
	// jvm shop/checkout (app): 64 samples, 1s apart
	// requests
	// cpu
}
