package main

import (
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/cog/variants"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/statetimeline"
	"github.com/grafana/grafana-foundation-sdk/go/table"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"

	"github.com/foreshock/foreshock/internal/glossary"
)

//nolint:staticcheck // the schema that succeeds this one needs Grafana 12
type boardBuilder = dashboard.DashboardBuilder

var datasource = common.DataSourceRef{Type: new("prometheus"), Uid: new("${datasource}")}

func board(uid, title, description string) *boardBuilder {
	//nolint:staticcheck // as above
	return dashboard.NewDashboardBuilder("Foreshock / "+title).Uid("foreshock-"+uid).Description(description).
		Tags([]string{"foreshock"}).Time("now-3h", "now").Refresh("30s").Tooltip(dashboard.DashboardCursorSyncCrosshair).
		Link(dashboard.NewDashboardLinkBuilder("Foreshock").Type(dashboard.DashboardLinkTypeDashboards).Tags([]string{"foreshock"}).KeepTime(true)).
		WithVariable(dashboard.NewDatasourceVariableBuilder("datasource").Label("Data source").Type("prometheus"))
}

// oneOf is a variable that takes one of a label's values.
func oneOf(name, selector, label string) *dashboard.QueryVariableBuilder {
	return dashboard.NewQueryVariableBuilder(name).Datasource(datasource).
		Query(dashboard.StringOrMap{String: new("label_values(" + selector + ", " + label + ")")}).
		Refresh(dashboard.VariableRefreshOnTimeRangeChanged).Sort(dashboard.VariableSortAlphabeticalAsc)
}

// anyOf takes several. Its "All" also matches series without the label, such as those from outside Kubernetes.
func anyOf(name, selector, label string) *dashboard.QueryVariableBuilder {
	all := dashboard.VariableOption{
		Text: dashboard.StringOrArrayOfString{String: new("All")}, Value: dashboard.StringOrArrayOfString{String: new("$__all")},
	}
	return oneOf(name, selector, label).Multi(true).IncludeAll(true).AllValue(".*").Current(all)
}

type query struct{ expr, legend string }

func overTime(queries ...query) (targets []cog.Builder[variants.Dataquery]) {
	for i, q := range queries {
		targets = append(targets, prometheus.NewDataqueryBuilder().RefId(string(rune('A'+i))).Expr(q.expr).LegendFormat(q.legend).Range())
	}
	return targets
}

func now(expr string) *prometheus.DataqueryBuilder {
	return prometheus.NewDataqueryBuilder().RefId("A").Expr(expr).Instant()
}

// colors is base below a value, and another color from it on.
func colors(base string, from float64, other string) *dashboard.ThresholdsConfigBuilder {
	return dashboard.NewThresholdsConfigBuilder().Mode(dashboard.ThresholdsModeAbsolute).
		Steps([]dashboard.Threshold{{Color: base}, {Value: &from, Color: other}})
}

func figure(title, unit, expr string) *stat.PanelBuilder {
	return stat.NewPanelBuilder().Title(title).Datasource(datasource).Span(6).Height(4).WithTarget(now(expr)).
		Unit(unit).NoValue("none").GraphMode(common.BigValueGraphModeNone).Orientation(common.VizOrientationAuto).
		Thresholds(colors("text", 0, "text")).
		ReduceOptions(common.NewReduceDataOptionsBuilder().Calcs([]string{"lastNotNull"}))
}

// tally counts series of which there should be none. Two take the room of one figure.
func tally(title, color, expr string) *stat.PanelBuilder {
	return figure(title, "none", "count("+expr+")").Thresholds(colors("green", 1, color)).Span(3)
}

func graph(title, description, unit string, queries ...query) *timeseries.PanelBuilder {
	return timeseries.NewPanelBuilder().Title(title).Description(description).Datasource(datasource).Span(12).Height(8).
		Targets(overTime(queries...)).Unit(unit).AxisSoftMin(0).ShowPoints(common.VisibilityModeAuto).
		Legend(common.NewVizLegendOptionsBuilder().ShowLegend(true).DisplayMode(common.LegendDisplayModeList).Placement(common.LegendPlacementBottom)).
		Tooltip(common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeMulti).Sort(common.SortOrderDescending))
}

// scores is a graph with the threshold ruled.
func scores(title string, queries ...query) *timeseries.PanelBuilder {
	return graph(title, "Above 1 is anomalous. A warning also needs it to last and to be heading somewhere.", "none", queries...).
		AxisSoftMax(1.2).Thresholds(colors("transparent", 1, "red")).
		ThresholdsStyle(common.NewGraphThresholdsStyleConfigBuilder().Mode(common.GraphThresholdsStyleModeDashed))
}

// dashed marks the second query's lines as what the first is compared with.
func dashed(panel *timeseries.PanelBuilder) *timeseries.PanelBuilder {
	return panel.OverrideByQuery("B", []dashboard.DynamicConfigValue{{Id: "custom.lineStyle", Value: map[string]any{"fill": "dash", "dash": []int{10, 10}}}})
}

// featuresIn is a regular expression for the features that have a unit.
func featuresIn(unit glossary.Unit) string {
	var names []string
	for _, f := range glossary.Features {
		if f.Unit == unit {
			names = append(names, f.Name)
		}
	}
	return strings.Join(names, "|")
}

// inOwnUnits gives the features that are no plain numbers their units, by the names of their lines.
func inOwnUnits(panel *timeseries.PanelBuilder) *timeseries.PanelBuilder {
	for _, unit := range []struct {
		ours    glossary.Unit
		grafana string
	}{{glossary.BytesPerSecond, "binBps"}, {glossary.Seconds, "s"}, {glossary.Ratio, "percentunit"}} {
		panel.OverrideByRegexp("/ ("+featuresIn(unit.ours)+")(, expected)?$/", []dashboard.DynamicConfigValue{{Id: "unit", Value: unit.grafana}})
	}
	return panel
}

// timeline has a bar for as long as each series exists.
func timeline(title, color string, queries ...query) *statetimeline.PanelBuilder {
	return statetimeline.NewPanelBuilder().Title(title).Datasource(datasource).Span(12).Height(6).Targets(overTime(queries...)).NoValue("none").
		ShowValue(common.VisibilityModeNever).MergeValues(true).Legend(common.NewVizLegendOptionsBuilder().ShowLegend(false)).
		Tooltip(common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeSingle).Sort(common.SortOrderNone)).
		ColorScheme(dashboard.NewFieldColorBuilder().Mode(dashboard.FieldColorModeIdFixed).FixedColor(color))
}

// workloadTable has a row for each series, whose workload links to its dashboard.
func workloadTable(title, column, unit, expr string) *table.PanelBuilder {
	link := map[string]any{
		"title": "Open the workload",
		"url": "/d/foreshock-workload?${datasource:queryparam}&var-workload=${__value.raw:percentencode}" +
			"&var-cluster=${__data.fields.cluster:percentencode}&var-namespace=${__data.fields.namespace:percentencode}&${__url_time_range}",
	}
	return table.NewPanelBuilder().Title(title).Datasource(datasource).Span(12).Height(8).Unit(unit).NoValue("none").
		WithTarget(now(expr).Format(prometheus.PromQueryFormatTable)).
		WithTransformation(dashboard.DataTransformerConfig{Id: "organize", Options: map[string]any{
			"excludeByName": map[string]bool{"Time": true},
			"indexByName":   map[string]int{"k8s_cluster_name": 0, "k8s_namespace_name": 1, "workload": 2, "entity": 3},
			"renameByName":  map[string]string{"k8s_cluster_name": "cluster", "k8s_namespace_name": "namespace", "Value": column},
		}}).
		OverrideByName("workload", []dashboard.DynamicConfigValue{{Id: "links", Value: []any{link}}})
}
