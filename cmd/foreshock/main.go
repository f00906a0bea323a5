// Command foreshock warns that a JVM or container is heading for failure and
// says how many replicas its workload needs. It is a small OpenTelemetry
// Collector, with commands that run the same pipeline on files.
package main

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
)

func main() {
	if err := newCommand().ExecuteContext(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "foreshock:", err)
		os.Exit(1)
	}
}

func newCommand() *cobra.Command {
	root := newSidecarCommand()
	root.SilenceErrors = true
	root.AddCommand(newDemoCommand(), newTrainCommand(), newReplayCommand(), newFeaturesCommand(), newInspectCommand(), newEvalCommand(), newSimulateCommand())
	return finish(root)
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
