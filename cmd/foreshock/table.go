package main

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/foreshock/foreshock/topology"
)

// table writes CSV rows that begin with a time and an entity or a workload. The
// namespace and the cluster come last, since many rows have none.
type table struct {
	csv *csv.Writer
	row []string
}

func newTable(w io.Writer, columns ...string) *table {
	t := &table{csv: csv.NewWriter(w)}
	t.row = append(append([]string{"timestamp"}, columns...), "namespace", "cluster")
	_ = t.csv.Write(t.row) // a failure stays, and flush reports it
	return t
}

// newEntityTable returns a table for writeEntity.
func newEntityTable(w io.Writer, columns ...string) *table {
	return newTable(w, append([]string{"kind", "workload", "entity"}, columns...)...)
}

func (t *table) writeEntity(at time.Time, e topology.Entity, cells ...string) {
	t.write(at, e.Workload, []string{string(e.Kind), text(e.Workload.Name), text(e.Name)}, cells)
}

func (t *table) write(at time.Time, w topology.Workload, subject, cells []string) {
	t.row = append(append(t.row[:0], at.UTC().Format(time.RFC3339Nano)), subject...)
	t.row = append(append(t.row, cells...), text(w.Namespace), text(w.Cluster))
	_ = t.csv.Write(t.row)
}

func (t *table) err() error { return t.csv.Error() }

func (t *table) flush() error {
	t.csv.Flush()
	return t.err()
}

// text keeps a spreadsheet from taking a name for a formula.
func text(name string) string {
	if name != "" && strings.ContainsAny(name[:1], "=+-@\t\r") {
		return "'" + name
	}
	return name
}

func number(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

func score(x float32) string { return strconv.FormatFloat(float64(x), 'f', 5, 32) }
