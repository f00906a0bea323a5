package modelstore_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/detectors/matrix"
	modelstore "github.com/foreshock/foreshock/model-store"
)

// oneFile is a backend in which every name has the same content.
type oneFile struct{ content []byte }

func (f *oneFile) Get(context.Context, string) ([]byte, error) { return f.content, nil }

func (f *oneFile) Set(_ context.Context, _ string, content []byte) error {
	f.content = content
	return nil
}

// addBodies seeds with the bodies of fixtures. A target seals what it is given,
// so as to get past the checksum to the decoder and the validation behind it.
func addBodies(f *testing.F, suffix string) {
	paths, _ := filepath.Glob(filepath.Join("testdata", "v*", "*", "*"+suffix))
	for _, path := range paths {
		content, err := os.ReadFile(path)
		require.NoError(f, err)
		version, body := opened(f, content)
		f.Add(version == 1, body)
	}
}

// versions is the format version, by whether it is the first.
var versions = map[bool]int{true: 1, false: modelstore.FormatVersion}

func FuzzDecodeModel(f *testing.F) {
	addBodies(f, modelstore.ModelSuffix)
	f.Fuzz(func(t *testing.T, first bool, body []byte) {
		m, err := modelstore.DecodeModel(envelope("model", versions[first], body))
		if err != nil {
			require.ErrorIs(t, err, modelstore.ErrDamaged)
			return
		}
		d := m.Detector
		scores := d.Score(new(detectors.Scratch), matrix.New(d.Lookback()+1, len(d.Structure().Inputs)), []detectors.Subject{{Smoother: new(detectors.Smoother)}}, detectors.Everyone)
		require.Len(t, scores, 1)
	})
}

func FuzzDecodeTrainingSet(f *testing.F) {
	addBodies(f, modelstore.TrainingSetSuffix)
	f.Fuzz(func(t *testing.T, first bool, body []byte) {
		store := modelstore.New(&oneFile{envelope("memory", versions[first], body)})
		m, err := store.LoadTrainingSet(t.Context(), key)
		if err != nil {
			require.ErrorIs(t, err, modelstore.ErrDamaged)
			return
		}
		for _, e := range m.Episodes {
			require.Zero(t, len(e.Values)%len(e.Columns))
			for _, column := range e.Columns {
				require.Less(t, int(column), len(m.Names))
			}
		}
		require.NoError(t, store.SaveTrainingSet(t.Context(), m))
	})
}

func FuzzDecodeState(f *testing.F) {
	addBodies(f, modelstore.StateSuffix)
	f.Fuzz(func(t *testing.T, first bool, body []byte) {
		store := modelstore.New(&oneFile{envelope("state", versions[first], body)})
		state, err := store.LoadState(t.Context(), key)
		if err != nil {
			require.ErrorIs(t, err, modelstore.ErrDamaged)
			return
		}
		require.NoError(t, store.SaveState(t.Context(), state))
	})
}
