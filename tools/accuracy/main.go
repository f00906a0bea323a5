// Command accuracy measures the regressors' forecasts on traces of demand,
// beside "same as now" and, given a Python that has it, scikit-learn.
//
//	go run -C tools ./accuracy -python python3 TRACE...
package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/input"
	"github.com/foreshock/foreshock/internal/input/trace"
	"github.com/foreshock/foreshock/internal/sample"
	"github.com/foreshock/foreshock/replicas"
	"github.com/foreshock/foreshock/replicas/regress"
)

//go:embed peer.py
var peer string

// result is a regressor's predictions, and the CPU time of its final fit.
type result struct {
	Rises   []float32
	Seconds float64
}

func main() {
	python := flag.String("python", "", "an interpreter that has scikit-learn")
	flag.Parse()
	fmt.Println("| Trace | Regressor | MAE | MAPE | RMSE | Training |\n|-|-|-|-|-|-|")
	for _, path := range flag.Args() {
		if err := compare(context.Background(), path, *python); err != nil {
			log.Fatal(err)
		}
	}
}

// compare trains on the week before the last third of a trace, and tests on that third.
func compare(ctx context.Context, path, python string) error {
	demand, err := readMinutes(ctx, path)
	if err != nil {
		return err
	}
	const week, ahead = 7 * 24 * 60, 3
	cut := len(demand) * 2 / 3
	past, future := replicas.Examples(demand[:cut], max(cut-week, 0), ahead), replicas.Examples(demand, cut, ahead)
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	row := func(regressor string, results ...result) {
		var cells [4][]string
		for _, r := range results {
			mae, mape, rmse := errorsOf(demand[cut:], future.Y, r.Rises)
			for i, cell := range []string{fmt.Sprintf("%.3f", mae), fmt.Sprintf("%.3f", mape), fmt.Sprintf("%.3f", rmse), fmt.Sprintf("%.0f", 1000*r.Seconds)} {
				cells[i] = append(cells[i], cell)
			}
		}
		join := func(i int) string { return strings.Join(cells[i], " / ") }
		fmt.Printf("| `%s` | %s | %s | %s | %s | %s ms |\n", name, regressor, join(0), join(1), join(2), join(3))
	}

	row("same as now", result{Rises: make([]float32, len(future.Y))})
	for _, kind := range regress.Kinds {
		params, err := regress.Search(ctx, regress.Grid(kind), past)
		if err != nil {
			return err
		}
		ours, err := fit(ctx, params, past, future)
		results := []result{ours}
		if err == nil && python != "" {
			var theirs result
			theirs, err = fitPeer(ctx, python, params, past, future)
			results = append(results, theirs)
		}
		if err != nil {
			return err
		}
		row(string(kind), results...)
	}
	return nil
}

// readMinutes returns a trace as an advisor keeps it, the root of each minute's
// mean, scaled as in a simulation.
func readMinutes(ctx context.Context, path string) (demand []float32, err error) {
	var recorder trace.Recorder
	if _, err := input.Read(ctx, []string{path}, config.Input{}, func(batch sample.Batch) error {
		recorder.Add(batch)
		return nil
	}); err != nil {
		return nil, err
	}
	recorded, err := recorder.Trace("")
	if err != nil {
		return nil, err
	}
	load, err := recorded.Scaled(trace.UsualPeak)
	for minute := range slices.Chunk(load, 4) {
		var mean float64
		for _, value := range minute {
			mean += math.Sqrt(value) / float64(len(minute))
		}
		demand = append(demand, float32(mean))
	}
	return demand, err
}

func fit(ctx context.Context, p regress.Params, past, future regress.Data) (result, error) {
	before := cpuTime()
	m, err := p.Fit(ctx, past)
	if err != nil {
		return result{}, err
	}
	r := result{Seconds: (cpuTime() - before).Seconds()}
	for i := range future.Y {
		r.Rises = append(r.Rises, m.Predict(future.X.Row(i)))
	}
	return r, nil
}

func fitPeer(ctx context.Context, python string, p regress.Params, past, future regress.Data) (r result, err error) {
	job, err := json.Marshal(map[string]any{"params": p, "past": past, "future": future})
	if err != nil {
		return r, err
	}
	cmd := exec.CommandContext(ctx, python, "-c", peer)
	cmd.Stdin, cmd.Stderr, cmd.Env = bytes.NewReader(job), os.Stderr, append(os.Environ(), "OMP_NUM_THREADS=1")
	out, err := cmd.Output()
	if err != nil {
		return r, err
	}
	return r, json.Unmarshal(out, &r)
}

// errorsOf compares predicted demand with actual demand, in replicas. The
// percentage error leaves out minutes with no demand.
func errorsOf(present, actual, predicted []float32) (mae, mape, rmse float64) {
	var n, busy float64
	for i := range actual {
		demand := func(rise float32) float64 { return math.Pow(float64(max(present[i]+rise, 0)), 2) }
		miss := math.Abs(demand(predicted[i]) - demand(actual[i]))
		mae, rmse, n = mae+miss, rmse+miss*miss, n+1
		if demand(actual[i]) > 1e-6 {
			mape, busy = mape+miss/demand(actual[i]), busy+1
		}
	}
	return mae / n, mape / busy, math.Sqrt(rmse / n)
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on wrong arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
