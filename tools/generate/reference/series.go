package main

import (
	"cmp"
	"fmt"
	"log"
	"maps"
	"slices"
	"strings"

	"github.com/prometheus/otlptranslator"

	"github.com/foreshock/foreshock/internal/glossary"
	"github.com/foreshock/foreshock/internal/result"
	"github.com/foreshock/foreshock/internal/series"
	"github.com/foreshock/foreshock/internal/verdict"
)

func seriesTable() (string, error) {
	namer := otlptranslator.NewMetricNamer("", otlptranslator.UnderscoreEscapingWithSuffixes)
	rows := [][]string{{"Series", "Meaning"}}
	for _, definition := range series.Catalog {
		name, err := namer.Build(otlptranslator.Metric{Name: definition.Name, Unit: definition.Unit, Type: otlptranslator.MetricTypeGauge})
		if err != nil {
			return "", err
		}
		if definition.Label != "" {
			name += "{" + definition.Label + "}"
		}
		rows = append(rows, []string{code(name), definition.Help})
	}
	return table(rows), nil
}

func causesTable() string {
	rows := [][]string{{"Cause", "Meaning"}}
	for _, d := range verdict.Causes() {
		rows = append(rows, []string{fmt.Sprintf("[`%s`](runbook.md#%[1]s)", d.Cause), d.Meaning})
	}
	return table(rows)
}

func featuresTable() string {
	rows := [][]string{{"Feature", "Unit", "Meaning"}}
	for _, f := range glossary.Features {
		rows = append(rows, []string{code(f.Name), string(f.Unit), f.Meaning})
	}
	return table(rows)
}

func statesTable() (string, error) {
	states, err := constants[result.State]()
	rows := [][]string{{"State", "Meaning"}}
	for _, c := range states {
		rows = append(rows, []string{code(c.value), explainState(c)})
	}
	for _, state := range slices.Sorted(maps.Keys(glossary.States)) {
		name := string(state)
		if strings.HasSuffix(name, "_") {
			name += "*"
		}
		if !slices.ContainsFunc(states, func(c constant) bool { return c.value == name }) {
			rows = append(rows, []string{code(name), glossary.States[state].Meaning})
		}
	}
	return table(rows), err
}

func explainState(c constant) string {
	entry, ok := glossary.States[result.State(c.value)]
	if !ok {
		log.Printf("%s lacks an entry in internal/glossary, and perhaps in docs/runbook.md", c.value)
	}
	return cmp.Or(entry.Meaning, sentence(c.comment))
}
