package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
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

// figure is a number that a command prints before its unit, as Go benchmarks
// do. The zero figure is a blank.
type figure struct {
	by, unit string
	command  func() *exec.Cmd
}

// goBenchmark is what the benchmark of exactly this name reports in a unit.
func goBenchmark(pkg, name, unit string) figure {
	pattern := "^Benchmark" + strings.ReplaceAll(name, "/", "$/^") + "$"
	return figure{name, unit, func() *exec.Cmd {
		return exec.Command("go", "test", "-run=^$", "-bench="+pattern, "-cpu=1", "-timeout=30m", pkg)
	}}
}

// python is the time that a function in peers.py takes on a series of the same
// making as the Go benchmarks use.
func python(by, function string, rows, cols int) figure {
	return figure{by, cpuTime, func() *exec.Cmd {
		cmd := exec.Command(*interpreter, "bench/peers.py", function, strconv.Itoa(cols))
		data, _ := binary.Append(nil, binary.LittleEndian, series(rows, cols).Data) // floats always encode
		cmd.Stdin = bytes.NewReader(data)
		return cmd
	}}
}

// outputs lets several figures come from one long run.
var outputs = map[string][]byte{}

func (f figure) measure() (float64, error) {
	if f.command == nil {
		return 0, nil
	}
	cmd := f.command()
	cmd.Stderr = os.Stderr
	out, ran := outputs[cmd.String()]
	if !ran || cmd.Stdin != nil {
		var err error
		if out, err = cmd.Output(); err != nil {
			return 0, fmt.Errorf("%v: %w\n%s", cmd, err, out)
		}
		outputs[cmd.String()] = out
	}
	words := strings.Fields(string(out))
	at := slices.Index(words, f.unit)
	if at < 1 {
		return 0, fmt.Errorf("%v printed no %s:\n%s", cmd, f.unit, out)
	}
	return strconv.ParseFloat(words[at-1], 64)
}

func (f figure) format(value float64) string {
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.3g", value), 64)
	switch {
	case f.command == nil:
		return ""
	case strings.HasSuffix(f.unit, "ns/op"):
		return time.Duration(rounded).String()
	default:
		return fmt.Sprint(rounded, " ", strings.ReplaceAll(f.unit, "-", " "))
	}
}

func (r row) print(w io.Writer) error {
	ours, err := r.ours.measure()
	if err != nil {
		return err
	}
	theirs, err := r.peer.measure()
	if err != nil {
		return err
	}
	var peer, ratio string
	if theirs > 0 {
		peer = fmt.Sprintf("%s (%s)", r.peer.format(theirs), r.peer.by)
	}
	if theirs > 0 && ours > 0 {
		ratio = fmt.Sprintf("%.1fx", theirs/ours)
	}
	_, err = fmt.Fprintf(w, "| %s | %s | %s | %s | %s |\n", r.work, r.ours.format(ours), peer, ratio, r.target)
	return err
}
