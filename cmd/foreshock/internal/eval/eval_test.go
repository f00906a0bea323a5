package eval_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/cmd/foreshock/internal/eval"
	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/internal/testkit/fakejvm"
	"github.com/foreshock/foreshock/internal/verdict"
)

var start = time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)

func write(t *testing.T, dir, name, content string) {
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
}

// record writes so many minutes of a JVM at a 5 s step, with a fault from its sixth minute.
func record(t *testing.T, dir, name string, from time.Time, minutes int, fault func(*fakejvm.JVM)) {
	var lines strings.Builder
	j := fakejvm.New("shop", name, from)
	for step := 1; step <= minutes*12; step++ {
		if step > 5*12 && fault != nil {
			fault(j)
		}
		md := pmetric.NewMetrics()
		j.Read(md, from.Add(time.Duration(step)*5*time.Second))
		line, err := new(pmetric.JSONMarshaler).MarshalMetrics(md)
		require.NoError(t, err)
		lines.Write(append(line, '\n'))
	}
	write(t, dir, name+".jsonl", lines.String())
}

// service has one run of each outcome: a hit, a miss, a false warning and silence.
func service(t *testing.T) string {
	dir, later := t.TempDir(), start.Add(time.Hour)
	record(t, dir, "train", start, 50, nil)
	record(t, dir, "hit", later, 20, func(j *fakejvm.JVM) { j.Blocked = 9 })
	record(t, dir, "miss", later, 10, nil)
	record(t, dir, "mislabelled", later, 10, func(j *fakejvm.JVM) { j.ExtraCPU = 0.5 })
	record(t, dir, "quiet", later, 10, nil)
	write(t, dir, "runs.csv", "\uFEFFMy runs\r\nFile,Cause,Onset,Failure\r\n"+
		"hit.jsonl,deadlock,2027-03-01T01:05:00Z,2027-03-01T01:19:00Z\r\n"+
		"miss.jsonl, heap_leak ,2027-03-01T01:05:00Z\r\n,,,\r\nmislabelled.jsonl,,,\r\nquiet.jsonl,,,\r\n")
	return dir
}

func measure(t *testing.T, dir string, change func(*eval.Options)) map[string]eval.Summary {
	o := eval.Options{Settings: config.DefaultPipeline(), Every: 1, Methods: []string{"foreshock"}}
	change(&o)
	reports, err := eval.Run(t.Context(), dir, o, func(string) {})
	require.NoError(t, err)
	summaries := map[string]eval.Summary{}
	for _, r := range reports {
		summaries[r.Method] = eval.Summarize(r.Outcomes)
	}
	return summaries
}

func TestRunsAreScoredAsInThePaper(t *testing.T) {
	dir := service(t)
	all := measure(t, dir, func(o *eval.Options) { o.Methods = nil })
	s := all["foreshock"]
	assert.Equal(t, []int{2, 1, 1, 1}, []int{s.Faults, s.Caught, s.RightCause, s.FalseRuns})
	assert.Equal(t, []float64{0.5, 0.5, 0.5}, []float64{s.Precision, s.Recall, s.FScore})
	assert.InDelta(t, 0.8, s.LeadShare, 0.19)
	assert.InDelta(t, s.LeadShare*840, s.LeadSeconds, 1e-6)
	assert.InDelta(t, 48, s.FalsePerDay, 1, "one in half an hour")
	assert.Len(t, all, len(eval.MethodNames()))
	for _, detector := range []string{"lstm", "rbm", "kmeans", "range", "linear"} {
		assert.Equal(t, 1, all[detector].Caught, detector)
	}

	for _, method := range []string{"foreshock", "range", "linear"} {
		assert.Equal(t, 1, measure(t, dir, func(o *eval.Options) { o.Live, o.Methods = true, []string{method} })[method].Caught, method)
	}
	assert.Less(t, measure(t, dir, func(o *eval.Options) { o.Every = 3 })["foreshock"].LeadShare, s.LeadShare)
	assert.Zero(t, measure(t, dir, func(o *eval.Options) { o.Without = []sample.Feature{sample.ThreadsBlocked} })["foreshock"].Caught)
	fitted := measure(t, dir, func(o *eval.Options) { o.Fit = true })["foreshock"]
	assert.Equal(t, []int{1, 0}, []int{fitted.Caught, fitted.FalseRuns})
}

func TestTablesAreScoredByAveragePrecision(t *testing.T) {
	dir := t.TempDir()
	train, test := "time,x\n", "time,x,label\n"
	for i := range 300 {
		x, label := math.Sin(float64(i)/3), 0
		train += fmt.Sprintf("%d,%.3f\n", start.Unix()+int64(60*i), x)
		// The last rows must rank first, and the first are unscored and so rank last.
		if i >= 280 {
			x, label = 50, 1
		} else if i < 4 {
			label = 1
		}
		test += fmt.Sprintf("%d,%.3f,%d\n", start.Unix()+int64(60*(i+300)), x, label)
	}
	write(t, dir, "server.train.csv", train)
	write(t, dir, "server.test.csv", test)
	got := measure(t, dir, func(*eval.Options) {})["foreshock"]
	assert.InDelta(t, (20+4*24.0/300)/24, got.AveragePrecision, 1e-9)
}

func TestAWrongCauseIsStillAHit(t *testing.T) {
	s := eval.Summarize([]eval.Outcome{{Cause: verdict.HeapLeak, Named: verdict.Deadlock}, {Cause: verdict.HeapLeak, Named: verdict.HeapLeak}})
	assert.Equal(t, []int{2, 1}, []int{s.Caught, s.RightCause})
}

func TestMistakesInTheLabelsAreNamed(t *testing.T) {
	for want, runs := range map[string]string{
		`the onset of a.jsonl is "1/3/2027"`: "file,cause,onset\na.jsonl,heap_leak,1/3/2027",
		"comma-separated columns":            "file;cause;onset\na.jsonl;;",
		"after the onset":                    "file,cause,onset,failure\na.jsonl,heap_leak,2027-03-01T01:05:00Z,2027-03-01T01:00:00Z",
		"a.jsonl: no such file":              "file,cause\na.jsonl,",
	} {
		dir := t.TempDir()
		record(t, dir, "train", start, 1, nil)
		write(t, dir, "runs.csv", runs)
		_, err := eval.Run(t.Context(), dir, eval.Options{Settings: config.DefaultPipeline(), Every: 1}, func(string) {})
		assert.ErrorContains(t, err, want)
	}
}
