package status

import (
	"io"
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/engine"
	"github.com/foreshock/foreshock/internal/series"
)

const (
	// A report's size is bounded by how many entities have plots in it, and the values that those share.
	mostPlotted, mostValues = 300, 1 << 20
	// reportColumns leaves enough to zoom into, when a week has one bad hour.
	reportColumns = 8192
)

// Report follows a replay, and draws it in one HTML file.
type Report struct {
	engine *engine.Engine
	series series.Builder
	board  *Board

	now      time.Time // of the data
	results  int       // since the last snapshot
	entities int       // in it
	warned   bool      // whether a result since then had a warning that it lacks
}

// NewReport returns an empty report of what e says.
func NewReport(e *engine.Engine) *Report {
	board := NewBoard(0, 0)
	board.mostColumns = reportColumns
	return &Report{engine: e, board: board}
}

// Note is to be called with each of the engine's results.
func (r *Report) Note(result *engine.Result) {
	r.results++
	if result.Time.After(r.now) {
		r.now = result.Time
	}
	if e := result.Entity; result.Warning != "" {
		s := r.board.subjects[identity{e.Workload.Namespace, e.Workload.Name, e.Name, string(e.Kind), result.Node}]
		r.warned = r.warned || s == nil || s.cause != string(result.Warning)
	}
}

// Step is to be called after each batch. A snapshot costs as much as there are
// entities, so it waits for as many results, or for a new warning.
func (r *Report) Step() {
	if r.warned || r.results >= max(r.entities, 1) {
		r.snapshot()
	}
}

func (r *Report) snapshot() {
	for md := range r.series.Build(r.engine, r.now) {
		r.board.Update(md, r.now)
	}
	r.results, r.entities, r.warned = 0, 0, false
	for _, s := range r.board.subjects {
		if s.state != "" {
			r.entities++
		}
	}
}

// reportData is all the views that a report can show.
type reportData struct {
	Title     string          `json:"title"`
	Overview  overview        `json:"overview"`
	Workloads []*workloadView `json:"workloads"`
	Entities  []*entityView   `json:"entities"`
}

// Write writes the report under a title.
func (r *Report) Write(w io.Writer, title string) error {
	if r.results > 0 {
		r.snapshot()
	}
	b := r.board
	data := &reportData{Title: title, Overview: b.overview("")}
	// Each workload's riskiest entity is plotted, and then the riskiest of the rest.
	var first, others []standing
	for _, row := range data.Overview.Workloads {
		if s := b.subjects[row.identity]; s != nil {
			s.thin(mostColumns)
		}
		view := b.workload(row.identity)
		data.Workloads = append(data.Workloads, view)
		first = append(first, b.subjects[view.Entities[0].identity].standing())
		for _, entity := range view.Entities[1:] {
			others = append(others, b.subjects[entity.identity].standing())
		}
	}
	slices.SortFunc(others, byRisk)
	plotted := slices.Concat(first, others[:min(len(others), mostPlotted-len(first))])
	for _, st := range plotted {
		st.thin(max(mostValues/len(plotted)/st.width(), fewestColumns))
		data.Entities = append(data.Entities, st.view())
	}
	return writePage(w, data, false)
}
