package main

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/foreshock/foreshock/internal/input/progress"
)

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

func isURL(input string) bool { return strings.Contains(input, "://") }

// showProgress draws a bar for the inputs that are read under the returned
// context, if a person is watching and no rows would run through it.
func showProgress(cmd *cobra.Command, inputs []string) (ctx context.Context, end func()) {
	streams := cmd.Name() == "features" || (cmd.Name() == "replay" && !cmd.Flags().Changed("html"))
	remote := slices.ContainsFunc(inputs, isURL) // a server's progress is reported apart
	if remote || !isTerminal(cmd.ErrOrStderr()) || (streams && isTerminal(cmd.OutOrStdout())) {
		return cmd.Context(), func() {}
	}
	return progress.Start(cmd.Context(), cmd.ErrOrStderr(), inputs)
}
