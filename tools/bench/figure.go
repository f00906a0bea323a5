package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// cpuTime is the unit of user and system time, which unlike ns/op leaves out
// the time spent waiting for a busy machine.
const cpuTime = "cpu-ns/op"

const wallTime = "ns/op"

// figure is a number that a command prints before its unit, as Go benchmarks do.
type figure struct {
	by, unit string
	command  func() *exec.Cmd
}

// goBenchmark is what the benchmark of exactly this name reports in a unit.
func goBenchmark(directory, name, unit string) figure {
	pattern := "^Benchmark" + strings.ReplaceAll(name, "/", "$/^") + "$"
	return figure{name, unit, func() *exec.Cmd {
		return exec.Command("go", "test", "-C", directory, "-run=^$", "-bench="+pattern, "-cpu=1", "-timeout=30m")
	}}
}

// python is the time that a function in peers.py takes on a series of the same
// making as the Go benchmarks use.
func python(by, function string, rows, cols int) figure {
	return figure{by, cpuTime, func() *exec.Cmd {
		cmd := exec.Command(*interpreter, "tools/bench/peers.py", function, strconv.Itoa(cols))
		data, _ := binary.Append(nil, binary.LittleEndian, series(rows, cols).Data) // floats always encode
		cmd.Stdin = bytes.NewReader(data)
		return cmd
	}}
}

func (f figure) run() ([]byte, error) {
	cmd := f.command()
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%v: %w\n%s", cmd, err, out)
	}
	return out, nil
}

// outputs lets several figures come from one long run.
var outputs = map[string][]byte{}

// once reads the figure from the first run of its command.
func (f figure) once() (_ float64, err error) {
	command := f.command().String()
	if outputs[command] == nil {
		if outputs[command], err = f.run(); err != nil {
			return 0, err
		}
	}
	return f.read(outputs[command])
}

// bestOf runs the figures in turn, so that a busy spell on the machine does not
// fall on one side only, and returns the lowest of each.
func bestOf(turns int, figures ...figure) ([]float64, error) {
	best := slices.Repeat([]float64{math.Inf(1)}, len(figures))
	for range turns {
		for i, f := range figures {
			out, err := f.run()
			if err != nil {
				return nil, err
			}
			value, err := f.read(out)
			if err != nil {
				return nil, err
			}
			best[i] = min(best[i], value)
		}
	}
	return best, nil
}

func (f figure) read(out []byte) (float64, error) {
	words := strings.Fields(string(out))
	at := slices.Index(words, f.unit)
	if at < 1 {
		return 0, fmt.Errorf("%v printed no %s:\n%s", f.command(), f.unit, out)
	}
	return strconv.ParseFloat(words[at-1], 64)
}

func (f figure) format(value float64) string {
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.3g", value), 64)
	if f.unit == "MiB" {
		rounded = math.Round(value)
	}
	if strings.HasSuffix(f.unit, wallTime) {
		return time.Duration(rounded).String()
	}
	return fmt.Sprint(rounded, " ", strings.ReplaceAll(f.unit, "-", " "))
}
