// Package progress shows how much of some files has been read. The bar travels
// in a context, so that what reads them need not know whether anyone watches.
package progress

import (
	"context"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
)

type key struct{}

// Start draws a bar on a terminal until end is called, which wipes it. Where an
// input is no file, and so has no size, there is a spinner instead.
func Start(ctx context.Context, terminal io.Writer, paths []string) (_ context.Context, end func()) {
	bar := progressbar.NewOptions64(size(paths),
		progressbar.OptionSetWriter(terminal),
		progressbar.OptionSetDescription("Reading"),
		progressbar.OptionShowBytes(true),
		progressbar.OptionSetWidth(30),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish(),
	)
	return context.WithValue(ctx, key{}, bar), func() { _ = bar.Finish() }
}

// size returns -1 where it is unknown.
func size(paths []string) (total int64) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
			return -1
		}
		total += info.Size()
	}
	return total
}

// Count returns a reader that moves the bar in ctx, if there is one.
func Count(ctx context.Context, r io.Reader) io.Reader {
	if bar, ok := ctx.Value(key{}).(*progressbar.ProgressBar); ok {
		return counter{r, bar}
	}
	return r
}

type counter struct {
	io.Reader
	bar *progressbar.ProgressBar
}

func (c counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	_ = c.bar.Add(n) // a file that grows overruns the bar, which is no reason to stop
	return n, err
}
