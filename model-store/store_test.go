package modelstore_test

import (
	"context"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tinylib/msgp/msgp"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/detectors/matrix"
	modelstore "github.com/foreshock/foreshock/model-store"
	"github.com/foreshock/foreshock/topology"
)

var key = topology.Group{Workload: topology.Workload{Namespace: "shop", Name: "checkout"}, Kind: topology.JVM, Container: "app"}

func waves() *detectors.Data {
	data := &detectors.Data{
		Inputs: []detectors.Input{{Name: "requests"}, {Name: "cpu", Harm: detectors.Rise, Slack: 0.1, FollowsLoad: true}},
		Load:   "requests", Rows: matrix.Dense{Rows: 64, Cols: 2}, Runs: []int{64},
	}
	for i := range 64 {
		data.Rows.Data = append(data.Rows.Data, float32(2+math.Sin(float64(i))), float32(1+math.Sin(float64(i)+0.3)/2))
		data.Times = append(data.Times, float64(i))
	}
	return data
}

var presets = []string{"default", "published"}

func train(t testing.TB, preset string) *modelstore.Model {
	var d detectors.Detector
	var err error
	if preset == "published" {
		d, err = detectors.TrainPublished(t.Context(), waves(), detectors.PublishedSettings(), 1)
	} else {
		d, err = detectors.TrainEnsemble(t.Context(), waves(), detectors.EnsembleSettings(), 1)
	}
	require.NoError(t, err)
	return &modelstore.Model{Group: key, Detector: d, Step: time.Second, From: time.Unix(1e9, 0).UTC(), To: time.Unix(2e9, 0).UTC(), Samples: 64}
}

func encoded(t testing.TB, m *modelstore.Model) []byte {
	content, err := modelstore.EncodeModel(m)
	require.NoError(t, err)
	return content
}

func onlyFile(t *testing.T, directory string) string {
	entries, err := os.ReadDir(directory)
	require.NoError(t, err)
	require.Len(t, entries, 1)
	return filepath.Join(directory, entries[0].Name())
}

func TestAModelComesBackWholeFromAPrivateFile(t *testing.T) {
	for _, preset := range presets {
		directory := filepath.Join(t.TempDir(), "made", "on", "demand")
		store, m := modelstore.New(modelstore.Directory(directory)), train(t, preset)
		missing, err := store.LoadModel(t.Context(), key)
		require.NoError(t, err)
		assert.Nil(t, missing)

		require.NoError(t, store.SaveModel(t.Context(), m))
		loaded, err := store.LoadModel(t.Context(), key)
		require.NoError(t, err)
		assert.Equal(t, m, loaded)

		info, err := os.Stat(onlyFile(t, directory))
		require.NoError(t, err)
		assert.EqualValues(t, 0o600, info.Mode().Perm())
	}
}

func TestATrainingSetComesBackWholeAndIsValidated(t *testing.T) {
	store := modelstore.New(modelstore.Directory(t.TempDir()))
	m := &modelstore.TrainingSet{Group: key, Names: []string{"a", "b"}, Episodes: []modelstore.Episode{
		{Entity: "pod", First: 1, Last: 2, Columns: []uint16{1}, Values: []float32{3, 4}},
	}}
	require.NoError(t, store.SaveTrainingSet(t.Context(), m))
	loaded, err := store.LoadTrainingSet(t.Context(), key)
	require.NoError(t, err)
	assert.Equal(t, m, loaded)

	m.Episodes[0].Columns[0] = 2
	assert.ErrorIs(t, store.SaveTrainingSet(t.Context(), m), modelstore.ErrDamaged)
	kept, err := store.LoadTrainingSet(t.Context(), key)
	require.NoError(t, err, "what could not be read again was not written")
	assert.Equal(t, loaded, kept)
}

func TestAnyFlippedBitOrCutIsNoticed(t *testing.T) {
	content := encoded(t, train(t, "default"))
	for i := range content {
		flipped := slices.Clone(content)
		flipped[i] ^= 1 << (i % 8)
		_, err := modelstore.DecodeModel(flipped)
		require.Error(t, err, "byte %d flipped", i)
		_, err = modelstore.DecodeModel(content[:i])
		require.ErrorIs(t, err, modelstore.ErrDamaged, "cut to %d bytes", i)
	}
}

func TestAValidChecksumDoesNotExcuseAnInvalidModel(t *testing.T) {
	for want, damage := range map[string]func(*detectors.Ensemble){
		"lstm: ":        func(d *detectors.Ensemble) { d.LSTM.Shape.Cells++ },
		"watched input": func(d *detectors.Ensemble) { d.LSTM.Heads[0] = 0 },
		"rbm: ":         func(d *detectors.Ensemble) { d.RBM.Weights[0] = float32(math.Inf(1)) },
		"kmeans: ":      func(d *detectors.Ensemble) { d.KMeans.K = 0 },
		"tolerances":    func(d *detectors.Ensemble) { d.Tolerances[1][0] = 0 },
		"valid scale":   func(d *detectors.Ensemble) { d.Scales[0].Spread = 0 },
		"its load":      func(d *detectors.Ensemble) { d.Load.Input = 2 },
		"looks back":    func(d *detectors.Ensemble) { d.LSTM.Shape.Steps = 100 },
	} {
		m := train(t, "default")
		damage(m.Detector.(*detectors.Ensemble))
		_, err := modelstore.DecodeModel(encoded(t, m))
		assert.ErrorIs(t, err, modelstore.ErrDamaged)
		assert.ErrorContains(t, err, want)
	}
}

// envelope writes the outer format by hand, as docs/model-format.md gives it.
func envelope(format string, version int, body []byte) []byte {
	b := msgp.AppendMapHeader(nil, 4)
	b = msgp.AppendString(msgp.AppendString(b, "format"), "foreshock."+format)
	b = msgp.AppendInt(msgp.AppendString(b, "version"), version)
	b = msgp.AppendUint32(msgp.AppendString(b, "crc32c"), crc32.Checksum(body, crc32.MakeTable(crc32.Castagnoli)))
	return msgp.AppendBytes(msgp.AppendString(b, "body"), body)
}

func TestARefusedFileIsNamedAndNeverOverwritten(t *testing.T) {
	m := train(t, "default")
	for want, content := range map[error][]byte{modelstore.ErrDamaged: {}, modelstore.ErrNewer: envelope("model", modelstore.FormatVersion+1, []byte("the future"))} {
		directory := t.TempDir()
		store := modelstore.New(modelstore.Directory(directory))
		require.NoError(t, store.SaveModel(t.Context(), m))
		path := onlyFile(t, directory)
		require.NoError(t, os.WriteFile(path, content, 0o600))

		_, err := store.LoadModel(t.Context(), key)
		assert.ErrorIs(t, err, want)
		assert.ErrorContains(t, err, filepath.Base(path))
		assert.ErrorIs(t, store.SaveModel(t.Context(), m), want)
		after, _ := os.ReadFile(path)
		assert.Equal(t, content, after)
	}
}

func TestNamesStayInsideTheDirectoryAndApart(t *testing.T) {
	parent, m := t.TempDir(), train(t, "default")
	store := modelstore.New(modelstore.Directory(filepath.Join(parent, "models")))
	keys := []topology.Group{
		{Workload: topology.Workload{Name: "../../escape"}},
		{Workload: topology.Workload{Name: "a/b"}},
		{Workload: topology.Workload{Name: "a_b"}},
		{Workload: topology.Workload{Name: "A_b"}},
		{Workload: topology.Workload{Namespace: "a", Name: "b"}},
		{Workload: topology.Workload{Cluster: "a", Name: "b"}},
		{Workload: topology.Workload{Name: "a"}, Container: "b"},
		{Workload: topology.Workload{Name: strings.Repeat("long", 500)}},
		{Workload: topology.Workload{Name: "nul\x00"}},
	}
	for _, m.Group = range keys {
		require.NoError(t, store.SaveModel(t.Context(), m))
	}
	files, err := os.ReadDir(onlyFile(t, parent))
	require.NoError(t, err)
	assert.Len(t, files, len(keys))
}

func TestAReaderNeverSeesHalfAWrite(t *testing.T) {
	store, m := modelstore.New(modelstore.Directory(t.TempDir())), train(t, "default")
	require.NoError(t, store.SaveModel(t.Context(), m))
	var both sync.WaitGroup
	for range 2 {
		both.Go(func() {
			for range 30 {
				assert.NoError(t, store.SaveModel(t.Context(), m)) // which reads first
			}
		})
	}
	both.Wait()
}

func TestOnlyStaleTemporaryFilesAreTidied(t *testing.T) {
	directory, now := t.TempDir(), time.Now()
	for name, age := range map[string]time.Duration{".a.model.msgpack123": 2 * time.Hour, ".b.model.msgpack456": 0, "c.model.msgpack": 2 * time.Hour} {
		path := filepath.Join(directory, name)
		require.NoError(t, os.WriteFile(path, nil, 0o600))
		require.NoError(t, os.Chtimes(path, now, now.Add(-age)))
	}
	modelstore.Directory(directory).Tidy(now)
	left, _ := filepath.Glob(filepath.Join(directory, "*"))
	assert.Equal(t, []string{filepath.Join(directory, ".b.model.msgpack456"), filepath.Join(directory, "c.model.msgpack")}, left)
}

func TestAStateThatCouldNotBeReadAgainIsNotWritten(t *testing.T) {
	store := modelstore.New(modelstore.Directory(t.TempDir()))
	require.Error(t, store.SaveState(t.Context(), &modelstore.State{Group: key, Entities: make([]modelstore.Entity, 70_000)}))
	assert.NoError(t, store.SaveState(t.Context(), someState()))
}

// crashing is a backend that takes only so many writes.
type crashing struct {
	modelstore.Directory
	writes int
}

func (c *crashing) Set(ctx context.Context, name string, content []byte) error {
	if c.writes--; c.writes < 0 {
		return os.ErrClosed
	}
	return c.Directory.Set(ctx, name, content)
}

func TestACrashBetweenTwoWritesLeavesTheLastModelToRollBackTo(t *testing.T) {
	store, m := modelstore.New(&crashing{modelstore.Directory(t.TempDir()), 4}), train(t, "default")
	for m.Samples = 1; store.SaveModel(t.Context(), m) == nil; {
		m.Samples++
	}
	previous, err := store.LoadPreviousModel(t.Context(), key)
	require.NoError(t, err)
	assert.Equal(t, m.Samples-1, previous.Samples)
}
