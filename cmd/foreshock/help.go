package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/foreshock/foreshock/config"
)

// collectorExamples has the commands that come with the Collector, whose help is written for its developers.
var collectorExamples = map[string]string{
	"validate":     "  foreshock validate --config gateway.yaml",
	"components":   "  foreshock components",
	"print-config": "  foreshock print-config --config gateway.yaml",
	"featuregate":  "  foreshock featuregate",
}

// finish makes one tool of Foreshock's commands and the Collector's: grouped
// help, completion of values, and a way on from each mistake.
func finish(root *cobra.Command) *cobra.Command {
	root.AddGroup(&cobra.Group{ID: "own", Title: "Commands:"}, &cobra.Group{ID: "collector", Title: "Collector commands:"})
	finishFlags(root)
	for _, cmd := range root.Commands() {
		cmd.GroupID = "own"
		if example, ok := collectorExamples[cmd.Name()]; ok {
			cmd.GroupID, cmd.Example = "collector", example
		}
		finishFlags(cmd)
	}

	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.SuggestionsMinimumDistance = 2
	root.Args = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return nil
		}
		if similar := root.SuggestionsFor(args[0]); len(similar) > 0 {
			return fmt.Errorf("there is no command %q; did you mean %s?", args[0], strings.Join(slices.Compact(similar), " or "))
		}
		return fmt.Errorf("there is no command %q; a config goes after --config, and foreshock --help lists the commands", args[0])
	}
	return root
}

func finishFlags(cmd *cobra.Command) {
	_, collector := collectorExamples[cmd.Name()]
	collector = collector || !cmd.HasParent()
	// Marking a flag fails only where it does not exist.
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		switch flag.Name {
		case "config":
			_ = cmd.MarkFlagFilename(flag.Name, "yaml", "yml")
			if collector {
				flag.Usage, flag.DefValue = "Collector config `file`; several are merged", ""
			}
		case "set":
			flag.Usage = "change one setting, as `path=value`"
		case "feature-gates":
			flag.Usage, flag.DefValue = "the Collector's `gates` to turn on, or off with a - in front", ""
		case "models":
			_ = cmd.MarkFlagDirname(flag.Name)
		case "html":
			_ = cmd.MarkFlagFilename(flag.Name, "html")
		case "preset":
			presets := []string{string(config.DefaultPreset), string(config.PublishedPreset)}
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(presets, cobra.ShellCompDirectiveNoFileComp))
		}
	})
}
