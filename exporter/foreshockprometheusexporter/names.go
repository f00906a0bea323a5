package foreshockprometheusexporter

import (
	"hash/maphash"
	"slices"
	"strings"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/otlptranslator"
	"go.opentelemetry.io/collector/pdata/pcommon"
)

// The names come out as they do from the Collector's other Prometheus exporters.
var (
	metricNamer = otlptranslator.NewMetricNamer("", otlptranslator.UnderscoreEscapingWithSuffixes)
	labelNamer  = otlptranslator.LabelNamer{}
)

func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// seriesNamer turns attributes into labels. Its zero value is ready.
type seriesNamer struct {
	labelNames map[string]string // by attribute key; empty where there is none
	shared     map[label]*dto.LabelPair
	labels     []label
	text       []byte
}

type label struct{ name, value string }

// A seriesID tells apart the series of one family. It is a hash of their labels,
// too wide for two to meet and a tenth of the size of their text.
type seriesID [2]uint64

var seeds = [len(seriesID{})]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

// identify refuses labels that would make Prometheus refuse the whole page.
func (n *seriesNamer) identify(attributes pcommon.Map) (id seriesID, ok bool) {
	n.labels = n.labels[:0]
	for key, value := range attributes.All() {
		if text := value.AsString(); text != "" { // to Prometheus, an empty label is none
			n.labels = append(n.labels, label{n.labelName(key), validText(text)})
		}
	}
	slices.SortFunc(n.labels, func(a, b label) int { return strings.Compare(a.name, b.name) })

	const separator = 0xff // which valid text lacks
	n.text = n.text[:0]
	for i, l := range n.labels {
		if l.name == "" || l.name == "__name__" || (i > 0 && l.name == n.labels[i-1].name) {
			return id, false
		}
		n.text = append(append(append(append(n.text, l.name...), separator), l.value...), separator)
	}
	return seriesID{maphash.Bytes(seeds[0], n.text), maphash.Bytes(seeds[1], n.text)}, true
}

// pairs returns the labels behind the latest ID. Series share their pairs,
// which would otherwise be most of the exporter's memory.
func (n *seriesNamer) pairs() []*dto.LabelPair {
	const mostShared = 100_000
	if n.shared == nil || len(n.shared) >= mostShared {
		n.shared = map[label]*dto.LabelPair{}
	}
	pairs := make([]*dto.LabelPair, len(n.labels))
	for i, l := range n.labels {
		if n.shared[l] == nil {
			n.shared[l] = &dto.LabelPair{Name: new(l.name), Value: new(l.value)}
		}
		pairs[i] = n.shared[l]
	}
	return pairs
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
