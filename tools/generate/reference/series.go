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

func causesTable() (string, error) {
	causes, err := constants[verdict.Cause]()
	rows := [][]string{{"Cause", "Meaning"}}
	for _, c := range causes {
		rows = append(rows, []string{fmt.Sprintf("[`%s`](runbook.md#%[1]s)", c.value), explain(c, glossary.Causes)})
	}
	return table(rows), err
}

func statesTable() (string, error) {
	states, err := constants[result.State]()
	rows := [][]string{{"State", "Meaning"}}
	for _, c := range states {
		rows = append(rows, []string{code(c.value), explain(c, glossary.States)})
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

func explain[T ~string](c constant, entries map[T]glossary.Entry) string {
	entry, ok := entries[T(c.value)]
	if !ok {
		log.Printf("%s lacks an entry in internal/glossary, and perhaps in docs/runbook.md", c.value)
	}
	return cmp.Or(entry.Meaning, sentence(c.comment))
}
