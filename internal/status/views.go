package status

import (
	"math"
	"slices"
	"strconv"

	"github.com/foreshock/foreshock/internal/nan"
	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/series"
)

// A view lists this much, the riskiest first. The search finds the rest.
const (
	mostRows     = 100
	mostAlarms   = 6
	sparkColumns = 48
)

// The views are what the page is given as JSON. They share no memory with the
// board, so that they can be sent without its lock.
type (
	overview struct {
		From      int64          `json:"from"`
		To        int64          `json:"to"`
		Levels    map[level]int  `json:"levels"`   // entities at each
		Unscored  map[string]int `json:"unscored"` // entities in each state but scoring
		Alarms    []entityRow    `json:"alarms"`
		Workloads []workloadRow  `json:"workloads"`
		Matches   int            `json:"matches"`  // workloads, listed or not
		Clusters  int            `json:"clusters"` // of all entities; "unknown" counts as one
	}
	workloadView struct {
		workloadRow
		Entities []entityRow `json:"entities"`
		Plot     plot        `json:"plot"`
	}
	entityView struct {
		entityRow
		Unforecast string    `json:"unforecast,omitempty"` // why a forecast cannot be made
		Warnings   []warning `json:"warnings"`
		Plot       plot      `json:"plot"`
	}

	workloadRow struct {
		identity
		Worst       entityRow `json:"worst"`
		Count       int       `json:"count"`
		Progress    number    `json:"progress"`
		Current     number    `json:"current"`
		Recommended number    `json:"recommended"`
		Reason      string    `json:"reason,omitempty"`
	}
	entityRow struct {
		identity
		Level        level    `json:"level"`
		State        string   `json:"state,omitempty"`
		Score        number   `json:"score"`
		Left         number   `json:"left"`
		Resource     string   `json:"resource,omitempty"`
		Overutilized string   `json:"overutilized,omitempty"`
		Warning      warning  `json:"warning,omitzero"` // the latest
		Spark        []number `json:"spark,omitempty"`
	}
	plot struct {
		Times []int64    `json:"times"`
		Lines []plotLine `json:"lines"`
	}
	plotLine struct {
		Metric string   `json:"metric"`
		Label  string   `json:"label,omitempty"`
		Now    number   `json:"now"`
		Values []number `json:"values"`
	}
)

// A number is null in JSON where it is absent.
type number float32

func (n number) MarshalJSON() ([]byte, error) {
	if x := float64(n); !math.IsNaN(x) && !math.IsInf(x, 0) {
		return strconv.AppendFloat(nil, x, 'g', 5, 32), nil
	}
	return []byte("null"), nil
}

func numbers(values []float32) []number {
	converted := make([]number, len(values))
	for i, value := range values {
		converted[i] = number(value)
	}
	return converted
}

// overview counts all entities, and lists the workloads of those that match a search.
func (b *Board) overview(search string) overview {
	o := overview{From: b.from, To: b.to, Levels: map[level]int{}, Unscored: map[string]int{}}
	type tally struct {
		worst standing
		count int
	}
	tallies := map[identity]tally{}
	clusters := map[string]bool{}
	var alarms []standing
	for _, s := range b.subjects {
		if s.Entity == "" {
			continue
		}
		st := s.standing()
		o.Levels[st.level]++
		clusters[s.Cluster] = true
		if s.state != "" && s.state != string(result.Scoring) {
			o.Unscored[s.state]++
		}
		t := tallies[s.workload()]
		t.count += b.counts(s)
		if search == "" || s.matches(search) || s.state == search {
			if t.worst.subject == nil || byRisk(st, t.worst) < 0 {
				t.worst = st
			}
			if len(s.warnings) > 0 {
				alarms = append(alarms, st)
			}
		}
		tallies[s.workload()] = t
	}

	var worst []standing
	for _, t := range tallies {
		if t.worst.subject != nil {
			worst = append(worst, t.worst)
		}
	}
	o.Matches, o.Clusters, o.Alarms = len(worst), len(clusters), rows(alarms, mostAlarms)
	for _, row := range rows(worst, mostRows) {
		o.Workloads = append(o.Workloads, b.workloadRow(row, tallies[row.workload()].count))
	}
	return o
}

// counts is 1 for an entity that belongs in its workload's size. In a report all do.
func (b *Board) counts(s *subject) int {
	if b.window > 0 && s.ended() {
		return 0
	}
	return 1
}

// locate fills in the cluster where an address leaves it out, and only one has such a workload.
func (b *Board) locate(id identity) identity {
	if id.Cluster != "" {
		return id
	}
	var clusters []string
	for other := range b.subjects {
		if other.Workload == id.Workload && other.Namespace == id.Namespace {
			clusters = append(clusters, other.Cluster)
		}
	}
	if len(slices.Compact(clusters)) == 1 {
		id.Cluster = clusters[0]
	}
	return id
}

// workload returns nil for one that has no entities.
func (b *Board) workload(id identity) *workloadView {
	var members []standing
	count := 0
	for _, s := range b.subjects {
		if s.Entity != "" && s.workload() == id {
			members, count = append(members, s.standing()), count+b.counts(s)
		}
	}
	if len(members) == 0 {
		return nil
	}
	view := &workloadView{Entities: rows(members, mostRows)}
	view.workloadRow = b.workloadRow(view.Entities[0], count)
	if s := b.subjects[id]; s != nil {
		view.Plot = s.plot()
	}
	return view
}

// entity returns nil for an unknown one. Of namesakes on different nodes, as a
// StatefulSet has, it takes the latest, unless id names the node.
func (b *Board) entity(id identity) *entityView {
	var found *subject
	for _, s := range b.subjects {
		if s.Entity == id.Entity && s.workload() == id.workload() && (id.Node == "" || s.Node == id.Node) &&
			(found == nil || s.seen.After(found.seen)) {
			found = s
		}
	}
	if found == nil {
		return nil
	}
	return found.view()
}

func (s *subject) view() *entityView {
	return &entityView{entityRow: s.standing().row(), Unforecast: s.unforecast, Warnings: slices.Clone(s.warnings), Plot: s.plot()}
}

func (b *Board) workloadRow(worst entityRow, count int) workloadRow {
	none := number(nan.Value())
	row := workloadRow{identity: worst.workload(), Worst: worst, Count: count, Progress: none, Current: none, Recommended: none}
	if s := b.subjects[row.identity]; s != nil && !s.ended() {
		row.Progress, row.Reason = number(s.progress), s.reason
		row.Current, row.Recommended = number(s.now(series.ReplicasCurrent)), number(s.now(series.ReplicasRecommended))
	}
	return row
}

// rows returns the riskiest few.
func rows(standings []standing, most int) []entityRow {
	slices.SortFunc(standings, byRisk)
	listed := make([]entityRow, min(len(standings), most))
	for i := range listed {
		listed[i] = standings[i].row()
	}
	return listed
}

func (st standing) row() entityRow {
	row := entityRow{
		identity: st.identity, Level: st.level, State: st.state,
		Score: number(st.score), Left: number(st.left), Resource: st.resource, Overutilized: st.overutilized,
	}
	if len(st.warnings) > 0 {
		row.Warning = st.warnings[len(st.warnings)-1]
	}
	if l := st.line(series.AnomalyScore, ""); l != nil {
		spark := timeline{shift: st.shift, times: st.times, lines: []line{*l}}
		spark.thin(sparkColumns)
		row.Spark = numbers(spark.lines[0].values)
	}
	return row
}

func (t *timeline) plot() plot {
	p := plot{Times: slices.Clone(t.times)}
	for _, l := range t.lines {
		p.Lines = append(p.Lines, plotLine{series.Catalog[l.metric].Name, l.label, number(l.now), numbers(l.values)})
	}
	return p
}
