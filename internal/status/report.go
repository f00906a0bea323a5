package status

import (
	"io"
	"slices"
	"time"

	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/series"
	"github.com/foreshock/foreshock/internal/verdict"
)

const (
	// A report's size is bounded by how many entities have plots in it, and the values that those share.
	mostPlotted, mostValues = 300, 1 << 20
	// reportColumns leaves enough to zoom into, when a week has one bad hour.
	reportColumns = 8192
)

// Report follows a replay, and draws it in one HTML file.
type Report struct {
	source func(now time.Time) result.Snapshot
	series series.Builder
	board  *Board

	now      time.Time // of the data
	results  int       // since the last snapshot
	entities int       // in it
}

// NewReport returns an empty report, which takes its snapshots from source.
func NewReport(source func(now time.Time) result.Snapshot) *Report {
	board := NewBoard(0, 0)
	board.mostColumns = reportColumns
	return &Report{source: source, board: board}
}

// Note is to be called with each sample's result.
func (r *Report) Note(latest *result.Entity) {
	r.results++
	if latest.Time.After(r.now) {
		r.now = latest.Time
	}
}

// Step is to be called after each batch, with its events. A snapshot costs as
// much as there are entities, so it waits for as many results, or for a new warning.
func (r *Report) Step(events []result.Event) {
	if r.results >= max(r.entities, 1) || slices.ContainsFunc(events, func(e result.Event) bool { return e.To != verdict.None }) {
		r.snapshot()
	}
}

func (r *Report) snapshot() {
	for md := range r.series.Build(r.source(r.now)) {
		r.board.Update(md, r.now)
	}
	r.results, r.entities = 0, 0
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
