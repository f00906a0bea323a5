package eval

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/foreshock/foreshock/internal/input"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/scorecard"
)

// Fleet is the paths of labelled recordings of whole workloads, without their endings.
type Fleet []string

// FindFleet returns the fleet in dir, which is empty if that holds none or cannot be read.
func FindFleet(dir string) (fleet Fleet) {
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if name, ok := strings.CutSuffix(file.Name(), scorecard.LabelsSuffix); ok {
			fleet = append(fleet, filepath.Join(dir, name))
		}
	}
	return fleet
}

// Score replays each recording from install, and returns a card for each method.
func (f Fleet) Score(ctx context.Context, o Options) ([]scorecard.Method, []*scorecard.Card, error) {
	methods, err := scorecard.Methods(o.Methods...)
	if err != nil {
		return nil, nil, err
	}
	cards, err := scorecard.Run(ctx, methods, o.Settings, len(f), func(ctx context.Context, i int, trial *scorecard.Trial) (*scorecard.Labels, error) {
		labels, err := scorecard.ReadLabels(f[i] + scorecard.LabelsSuffix)
		if err != nil {
			return nil, err
		}
		_, err = input.Read(ctx, []string{f[i] + scorecard.RecordingSuffix}, o.Input, func(batch sample.Batch) error { return trial.Observe(ctx, batch) })
		return labels, err
	})
	return methods, cards, err
}
