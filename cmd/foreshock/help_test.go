package main

import (
	"bytes"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
)

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, cmd := range newCommand().Commands() {
		assert.Contains(t, cmd.Example, "foreshock "+cmd.Name())
	}
}

func TestTheCommandLineHelps(t *testing.T) {
	for want, args := range map[string][]string{
		`there is no command "repaly"; did you mean replay?`: {"repaly"},
		"a config goes after --config":                       {"gateway.yaml"},
		"unknown flag: --htm; see foreshock replay --help":   {"replay", "--htm"},
		"name one model file":                                {"inspect"},
		"default\npublished\n":                               {cobra.ShellCompRequestCmd, "train", "--preset", ""},
		"foreshock version ":                                 {"--version"},
	} {
		var out bytes.Buffer
		root := newCommand()
		root.SetArgs(args)
		root.SetOut(&out)
		root.SetErr(&out)
		if err := root.ExecuteContext(t.Context()); err != nil {
			out.WriteString(err.Error())
		}
		assert.Contains(t, out.String(), want)
	}
}
