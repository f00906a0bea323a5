package scorecard

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/foreshock/foreshock/detectors"
)

// Table returns a header and a row of figures for each method's card.
func Table(methods []Method, cards []*Card) [][]string {
	header := []string{
		"method", "jvm_days", "container_days", "faults", "missed", "misnamed", "false_warnings", "false_incidents", "false_pages", "errors",
		"false_warnings_per_100_days", "false_pages_per_100_days", "recall", "right_cause", "lead_share", "forecast_error", "forecast", "failed",
	}
	for _, name := range []string{"average_precision", "average_precision_by_fault"} {
		header = append(header, name)
		for _, detector := range detectors.AlgorithmNames {
			header = append(header, name+"_"+detector)
		}
	}
	table := [][]string{header}
	for i, c := range cards {
		s := c.Summarize()
		table = append(table, slices.Concat(
			[]string{methods[i].Name}, figures(c.JVMDays, c.ContainerDays),
			figures(s.Faults, s.Faults-s.Caught, s.Misnamed, s.False, c.Incidents, s.FalsePages, s.Errors),
			figures(s.FalseRate, s.FalsePageRate, s.Recall, s.RightCause, s.LeadShare, s.ForecastError), figures(s.Forecast, s.Failed),
			figures(s.Precision[:]...), figures(s.PrecisionByFault[:]...),
		))
	}
	return table
}

// ByCause returns a header and a row for each true cause, and for each that was falsely shown.
func (c *Card) ByCause() [][]string {
	parts := map[string]*Card{}
	part := func(cause string) *Card {
		parts[cause] = cmp.Or(parts[cause], &Card{})
		return parts[cause]
	}
	for _, o := range c.Faults {
		p := part(o.Causes[0])
		p.Faults = append(p.Faults, o)
	}
	for _, e := range c.False {
		p := part(e.Cause)
		p.False = append(p.False, e)
	}
	table := [][]string{{"cause", "faults", "missed", "misnamed", "paged", "false_warnings", "lead_share", "forecast_error"}}
	for _, cause := range slices.Sorted(maps.Keys(parts)) {
		s := parts[cause].Summarize()
		table = append(table, slices.Concat([]string{cause}, figures(s.Faults, s.Faults-s.Caught, s.Misnamed, s.Paged, s.False), figures(s.LeadShare, s.ForecastError)))
	}
	return table
}

// figures rounds to three decimals, and leaves blank what does not apply.
func figures[T int | float64](numbers ...T) []string {
	texts := make([]string, len(numbers))
	for i, n := range numbers {
		if x := float64(n); !math.IsNaN(x) {
			texts[i] = strconv.FormatFloat(math.Round(x*1000)/1000, 'f', -1, 64)
		}
	}
	return texts
}

// Findings returns a line for each miss, misnaming and false warning. With all,
// it has one for each fault that was met well too.
func (c *Card) Findings(all bool) (lines []string) {
	for _, o := range c.Faults {
		if all || o.Missed() || o.Misnamed() {
			lines = append(lines, o.String())
		}
	}
	for _, e := range c.False {
		lines = append(lines, e.String())
	}
	return lines
}

func (o *Outcome) String() string {
	onset, failure, end := o.Period()
	text := fmt.Sprintf("%s | %s | %s | %s: %s", o.About, o.Spans[0].Replica, period(onset, end), strings.Join(o.Causes, " or "), o.What)
	if !failure.IsZero() {
		text += ", fails after " + length(failure.Sub(onset))
	}
	if o.Missed() {
		return "missed | " + text
	}
	text += fmt.Sprintf(" | called %s, first warned after %s", o.Named, length(o.First.Sub(onset)))
	if !math.IsNaN(o.ForecastError) {
		text += fmt.Sprintf(", forecast off by %.0f%%", 100*o.ForecastError)
	}
	if o.Misnamed() {
		return "misnamed | " + text
	}
	return "caught | " + text
}

func (e *Episode) String() string {
	kind := "false warning"
	if e.Paged {
		kind = "false page"
	}
	return fmt.Sprintf("%s | %s | %s %s | %s | %s | during: %s",
		kind, e.About, e.Entity.Kind, e.Entity.Name, period(e.Start, e.End), e.Cause, cmp.Or(strings.Join(e.Doing, ", "), "nothing special"))
}

func period(from, to time.Time) string {
	return from.UTC().Format(time.RFC3339) + " for " + length(to.Sub(from))
}

func length(d time.Duration) string {
	switch {
	case d < 2*time.Hour:
		return fmt.Sprintf("%.0fm", d.Minutes())
	case d < 48*time.Hour:
		return fmt.Sprintf("%.1fh", d.Hours())
	}
	return fmt.Sprintf("%.1fd", d.Hours()/24)
}
