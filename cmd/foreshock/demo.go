package main

import (
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/foreshock/foreshock/cmd/foreshock/internal/demo"
)

func newDemoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch Foreshock predict a leak in a recorded service",
		Long: `Plays a recording of three real JVMs through the real pipeline, fast. One of
them starts to leak. The result stays on the status page and on /metrics until
you press Ctrl-C.`,
		Example: `  foreshock demo
  foreshock demo --listen localhost:8080 --no-browser`,
		Args: cobra.NoArgs,
	}
	options := demo.Options{Version: version()}
	cmd.Flags().StringVar(&options.Listen, "listen", "", "`address` to serve on (default localhost:9464, or else any free port)")
	noBrowser := cmd.Flags().Bool("no-browser", false, "do not open the status page, as is done from a terminal")
	cmd.RunE = func(*cobra.Command, []string) error {
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		if !*noBrowser && isTerminal(cmd.OutOrStdout()) {
			browser.Stdout, browser.Stderr = io.Discard, io.Discard
			// Where there is no browser, the printed URL will do.
			options.Open = func(url string) { go func() { _ = browser.OpenURL(url) }() }
		}
		return demo.Run(ctx, cmd.OutOrStdout(), options)
	}
	return cmd
}
