package main

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/foreshock/foreshock/internal/demo"
)

func newDemoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch Foreshock predict a leak in a recorded service",
		Long: `Plays a recording of three real JVMs through the real pipeline, fast. One of
them starts to leak. The result stays on /metrics until you press Ctrl-C.`,
		Args: cobra.NoArgs,
	}
	listen := cmd.Flags().String("listen", "", "`address` to serve /metrics on (default localhost:9464, or else any free port)")
	cmd.RunE = func(*cobra.Command, []string) error {
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		return demo.Run(ctx, cmd.OutOrStdout(), version(), *listen)
	}
	return cmd
}
