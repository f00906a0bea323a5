package foreshockpromqlreceiver_test

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension/xextension/storage"

	"github.com/foreshock/foreshock/internal/input/promql"
	"github.com/foreshock/foreshock/internal/testkit/promqltest"
	modelstore "github.com/foreshock/foreshock/model-store"
	"github.com/foreshock/foreshock/receiver/foreshockpromqlreceiver"
)

func TestOnlyTheLastMinuteOfTheHistoryCountsAsThePresent(t *testing.T) {
	h := start(t, &promqltest.Server{Now: noon}, settings{"history": "15m"})
	for _, p := range h.await("shop", false, noon) {
		assert.Equal(t, noon.Sub(p.time) > promql.Overlap, p.history, p.time)
	}
	assert.Empty(t, h.points("shop", true), "so short a history needs no preview")
}

func asksForHistory(r *http.Request) bool {
	at, err := strconv.ParseFloat(r.FormValue("time"), 64)
	return err == nil && int64(at) < noon.Add(-time.Hour).Unix()
}

func TestThePresentComesFirstAndGoesOnWhileTheHistoryHangs(t *testing.T) {
	prometheus, released := &promqltest.Server{Now: noon}, make(chan struct{})
	release := sync.OnceFunc(func() { close(released) })
	defer release()
	h := prepare(t, prometheus, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if asksForHistory(r) {
			<-released
		}
		prometheus.ServeHTTP(w, r)
	}), nil).start()

	preview := h.await("shop", true, noon)
	assert.Len(t, preview, 40)
	assert.True(t, preview[0].history, "the lead-in is not to be reported")
	assert.False(t, preview[39].history)
	h.setClock(noon.Add(time.Minute))
	h.await("shop", true, noon.Add(time.Minute))
	assert.Empty(t, h.points("shop", false))

	release()
	assert.Equal(t, 24*time.Hour+time.Minute, h.readUpTo(noon.Add(time.Minute)))
	h.setClock(noon.Add(2 * time.Minute))
	h.readUpTo(noon.Add(2 * time.Minute))
	h.await("shop", true, noon.Add(time.Minute)) // and no further
}

func TestTheHistoryWaitsForAStoreThatIsDownAtTheStart(t *testing.T) {
	thanos := &promqltest.Server{Kind: promqltest.Thanos, Now: noon, Series: []promqltest.Series{promqltest.CPU("shop"), promqltest.CPU("far")}}
	thanos.Series[1].StoreDown = true
	var asked atomic.Int32
	h := prepare(t, thanos, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if asksForHistory(r) && asked.Add(1) == 4 { // after a query, and the two that find out why it failed
			thanos.Change(func() { thanos.Series[1].StoreDown = false })
		}
		thanos.ServeHTTP(w, r)
	}), nil).start()
	assert.Equal(t, 24*time.Hour, time.Duration(len(h.await("far", false, noon)))*promqltest.Step)
}

// directoryStorage is a storage extension and its client.
type directoryStorage struct {
	component.StartFunc
	component.ShutdownFunc
	modelstore.Directory
	unusedClient
}

type unusedClient struct{ storage.Client }

func (d directoryStorage) GetClient(context.Context, component.Kind, component.ID, string) (storage.Client, error) {
	return d, nil
}

// leadIn is what a restart reads again: enough to score with, and a poll's overlap.
const leadIn = 10*time.Minute + promql.Overlap

func TestARestartResumesWhereReadingStopped(t *testing.T) {
	for _, s := range []settings{{"directory": t.TempDir()}, {"storage": "disk"}} {
		prometheus := &promqltest.Server{Now: noon}
		h := prepare(t, prometheus, prometheus, s)
		h.extensions = map[component.ID]component.Component{
			component.MustNewID("disk"): directoryStorage{Directory: modelstore.Directory(t.TempDir()), unusedClient: unusedClient{storage.NewNopClient()}},
		}
		h.start().awaitLog("Read history")
		now := noon
		for _, absence := range []time.Duration{time.Minute, 3 * time.Hour} {
			h.stop()
			now = now.Add(absence)
			h.setClock(now)
			assert.Equal(t, absence+leadIn, h.start().readUpTo(now))
			assert.Equal(t, absence > time.Hour, len(h.points("shop", true)) > 0, "whether it is previewed")
			h.awaitLog("Read history")
		}
	}
}

func TestAKillGoesBackOverWhatTheConnectorMayNotHaveSaved(t *testing.T) {
	directory, leftBehind := t.TempDir(), t.TempDir()
	h := start(t, &promqltest.Server{Now: noon}, settings{"directory": directory})
	require.Eventually(t, func() bool {
		files, _ := filepath.Glob(filepath.Join(directory, "position*"))
		return len(files) > 0
	}, time.Minute, 10*time.Millisecond)
	require.NoError(t, os.CopyFS(leftBehind, os.DirFS(directory)))
	h.stop()

	h.config.(*foreshockpromqlreceiver.Config).Directory = leftBehind
	assert.Equal(t, 90*time.Minute+leadIn, h.start().readUpTo(noon))
}

func TestWithoutAUsablePositionTheHistoryIsReadAgain(t *testing.T) {
	type config = foreshockpromqlreceiver.Config
	for name, spoil := range map[string]func(c *config, file string){
		"wiped":        func(c *config, _ string) { assert.NoError(t, os.RemoveAll(c.Directory)) },
		"damaged":      func(_ *config, file string) { assert.NoError(t, os.WriteFile(file, []byte("{"), 0o600)) },
		"other labels": func(c *config, _ string) { c.Labels = `a="b"` },
		"no directory": func(c *config, file string) { c.Directory = file },
	} {
		t.Run(name, func(t *testing.T) {
			directory := t.TempDir()
			h := start(t, &promqltest.Server{Now: noon}, settings{"directory": directory, "history": "3h"})
			h.awaitLog("Read history")
			h.stop()
			files, _ := filepath.Glob(filepath.Join(directory, "*"))
			require.Len(t, files, 1)
			spoil(h.config.(*config), files[0])
			assert.Equal(t, 3*time.Hour, h.start().readUpTo(noon))
		})
	}
}
