package foreshockprometheusexporter

import (
	"slices"
	"strings"

	"github.com/prometheus/otlptranslator"
	"go.opentelemetry.io/collector/pdata/pcommon"
)

// The names come out as they do from the Collector's other Prometheus exporters.
var (
	metricNamer = otlptranslator.NewMetricNamer("", otlptranslator.UnderscoreEscapingWithSuffixes)
	labelNamer  = otlptranslator.LabelNamer{}

	helpEscaper  = strings.NewReplacer(`\`, `\\`, "\n", `\n`)
	valueEscaper = strings.NewReplacer(`\`, `\\`, "\n", `\n`, `"`, `\"`)
)

func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// seriesNamer spells series as the text format does. Its zero value is ready.
type seriesNamer struct {
	labelNames map[string]string // by attribute key; empty where there is none
	labels     []label
	text       []byte
}

type label struct{ name, value string }

// name returns metric{label="value",...}, which is valid until the next call.
// It refuses labels that would make Prometheus refuse the whole page.
func (n *seriesNamer) name(metric string, attributes pcommon.Map) (text []byte, ok bool) {
	n.labels = n.labels[:0]
	for key, value := range attributes.All() {
		if text := value.AsString(); text != "" { // to Prometheus, an empty label is none
			n.labels = append(n.labels, label{n.labelName(key), text})
		}
	}
	slices.SortFunc(n.labels, func(a, b label) int { return strings.Compare(a.name, b.name) })

	n.text = append(n.text[:0], metric...)
	separator := byte('{')
	for i, l := range n.labels {
		if l.name == "" || l.name == "__name__" || (i > 0 && l.name == n.labels[i-1].name) {
			return nil, false
		}
		n.text = append(append(append(n.text, separator), l.name...), '=', '"')
		n.text, separator = append(append(n.text, escape(l.value)...), '"'), ','
	}
	if len(n.labels) > 0 {
		n.text = append(n.text, '}')
	}
	return n.text, true
}

func escape(value string) string {
	for _, c := range []byte(value) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			return valueEscaper.Replace(validText(value))
		}
	}
	return value
}

func (n *seriesNamer) labelName(key string) string {
	const mostRemembered = 1000
	name, known := n.labelNames[key]
	if !known {
		if n.labelNames == nil || len(n.labelNames) >= mostRemembered {
			n.labelNames = map[string]string{}
		}
		name, _ = labelNamer.Build(key) // empty with an error
		n.labelNames[key] = name
	}
	return name
}
