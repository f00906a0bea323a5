package scorecard

import (
	"fmt"
	"slices"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/pipeline"
	"github.com/foreshock/foreshock/internal/preset"
)

// Method is one way of detecting: the product, or a baseline to compare it with.
type Method struct {
	Name string
	New  func(config.Pipeline) *pipeline.Pipeline
}

var methods = []Method{
	{"foreshock", func(settings config.Pipeline) *pipeline.Pipeline { return pipeline.NewReplay(settings, nil) }},
	baseline(preset.Range), baseline(preset.Linear),
}

func baseline(name config.Preset) Method {
	return Method{string(name), func(settings config.Pipeline) *pipeline.Pipeline {
		settings.Preset = name
		return pipeline.NewReplay(settings, nil)
	}}
}

// Methods returns the methods of these names, or all for none.
func Methods(names ...string) (chosen []Method, err error) {
	var known []string
	for _, m := range methods {
		if known = append(known, m.Name); len(names) == 0 || slices.Contains(names, m.Name) {
			chosen = append(chosen, m)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("there is no method %q for a fleet; choose from %q", name, known)
		}
	}
	return chosen, nil
}
