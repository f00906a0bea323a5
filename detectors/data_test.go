package detectors_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/detectors/matrix"
)

func TestDataWhosePartsDisagreeIsRefused(t *testing.T) {
	one := []detectors.Input{{Name: "depth"}}
	for want, data := range map[string]*detectors.Data{
		"call for 60 of 1":    {Inputs: one, Rows: matrix.New(50, 1), Runs: []int{30, 30}},
		"of 2 columns":        {Inputs: one, Rows: matrix.New(50, 2)},
		"0 times for 50 rows": {Inputs: one, Rows: matrix.New(50, 1)},
	} {
		_, err := detectors.TrainPublished(t.Context(), data, detectors.PublishedSettings(), 1)
		assert.ErrorContains(t, err, want)
	}
}
