package foreshockconnector

import (
	"time"

	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/internal/features"
	"github.com/foreshock/foreshock/internal/pipeline"
	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/task"
	modelstore "github.com/foreshock/foreshock/model-store"
)

// keepPreviewFor is how long a preview outlasts its input. Its results give way
// to the main pipeline's at once; this only frees the memory.
const keepPreviewFor = 10 * time.Minute

// preview scores the present while the main pipeline is given history. It is
// then thrown away, since the history runs on over the same samples.
type preview struct {
	extractor *features.Extractor
	pipeline  *pipeline.Pipeline
	fed       time.Time
}

func (f *foreshock) observePreview(md pmetric.Metrics, now time.Time) {
	if f.preview == nil {
		f.preview = &preview{extractor: features.NewExtractor(f.config.Input), pipeline: pipeline.NewPreview(f.config.Pipeline, modelstore.New(f.backend))}
	}
	f.preview.fed = now
	f.preview.pipeline.Observe(f.preview.extractor.Add(md, now), now, nil)
}

func (f *foreshock) tickPreview(now time.Time) {
	switch p := f.preview; {
	case p == nil:
	case now.Sub(p.fed) > keepPreviewFor:
		f.preview = nil
	default:
		p.pipeline.Observe(p.extractor.Tick(now), now, nil)
	}
}

func (f *foreshock) snapshot(now time.Time) result.Snapshot {
	if f.preview == nil {
		return f.pipeline.Snapshot(now)
	}
	return f.pipeline.SnapshotWith(f.preview.pipeline, now)
}

func (f *foreshock) waitingTasks() int {
	if f.preview == nil {
		return f.pipeline.Tasks.Len()
	}
	return f.pipeline.Tasks.Len() + f.preview.pipeline.Tasks.Len()
}

// nextTask puts the preview's loads first, since the present waits for them.
func (f *foreshock) nextTask(mayTrain bool) *task.Task {
	if f.preview != nil {
		if next := f.preview.pipeline.Tasks.NextLight(); next != nil {
			return next
		}
	}
	if mayTrain {
		return f.pipeline.Tasks.Next()
	}
	return f.pipeline.Tasks.NextLight()
}
