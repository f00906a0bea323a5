//go:build e2e && release

package e2e

import (
	"debug/buildinfo"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/input/scrape"
	"github.com/foreshock/foreshock/internal/testkit/ports"
)

const module = "github.com/foreshock/foreshock"

// TestRelease gets Foreshock as its users do, from the last commit and outside
// the checkout. Run it with `make release-test`.
func TestRelease(t *testing.T) {
	origin := filepath.Join(t.TempDir(), "foreshock")
	runToEnd(t, "git", "clone", "--quiet", "../..", origin)
	commit := strings.TrimSpace(runToEnd(t, "git", "-C", origin, "rev-parse", "HEAD"))
	runToEnd(t, "git", "-C", origin, "remote", "set-url", "origin", "https://"+module)
	for name, value := range map[string]string{
		// Go fetches the module from that clone, and git talks to no server.
		"GOPRIVATE": module, "GONOPROXY": module, "GONOSUMDB": module, "GIT_ALLOW_PROTOCOL": "file",
		"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "url.file://" + origin + ".insteadOf", "GIT_CONFIG_VALUE_0": "https://" + module,
		// The builds then share what they compile.
		"CGO_ENABLED": "0", "GOFLAGS": "-trimpath",
		"GOBIN": t.TempDir(),
	} {
		t.Setenv(name, value)
	}

	t.Run("archive", func(t *testing.T) {
		t.Chdir(origin)
		runToEnd(t, "goreleaser", "check")
		hostOnly := regexp.MustCompile(`targets: .*`).ReplaceAllString(readText(t, ".goreleaser.yaml"), "targets: ["+runtime.GOOS+"_"+runtime.GOARCH+"]")
		runToEnd(t, "goreleaser", "release", "--snapshot", "--config", writeText(t, "goreleaser.yaml", hostOnly))
		archives, err := filepath.Glob(filepath.Join(origin, "dist", "*.tar.gz"))
		require.NoError(t, err)
		require.Len(t, archives, 1)

		t.Chdir(t.TempDir())
		runToEnd(t, "tar", "xzf", archives[0])
		assert.FileExists(t, "examples/grafana/dashboards/foreshock-fleet.json")
		runToEnd(t, "./foreshock", "validate", "--config", "otelcol-config/gateway.yaml")
		info, err := buildinfo.ReadFile("foreshock")
		require.NoError(t, err)
		assert.Contains(t, info.Settings, debug.BuildSetting{Key: "CGO_ENABLED", Value: "0"})
		assert.NotRegexp(t, "grafana|chromedp", info.String())
		runsTheDemo(t, "./foreshock")
	})

	t.Run("install", func(t *testing.T) {
		t.Chdir(t.TempDir())
		runToEnd(t, "go", "install", module+"/cmd/foreshock@"+commit)
		runsTheDemo(t, filepath.Join(os.Getenv("GOBIN"), "foreshock"))
	})

	t.Run("library", func(t *testing.T) {
		scratch := t.TempDir()
		require.NoError(t, os.CopyFS(scratch, os.DirFS("testdata/library")))
		t.Chdir(scratch)
		runToEnd(t, "go", "mod", "init", "example.com/library")
		runToEnd(t, "go", "get", module+"@"+commit)
		runToEnd(t, "go", "mod", "tidy")
		assert.Equal(t, "20 is anomalous: false\n200 is anomalous: true\n", runToEnd(t, "go", "run", ".", "models"))
		assert.Contains(t, runToEnd(t, filepath.Join(os.Getenv("GOBIN"), "foreshock"), "inspect", "models"), "custom queue")
		assert.NotContains(t, readText(t, "go.mod"), "go.opentelemetry.io", "the libraries need nothing of the Collector")
	})

	t.Run("builder", func(t *testing.T) {
		t.Chdir(t.TempDir())
		require.NoError(t, os.Mkdir("bin", 0o700)) // the Builder makes only the last part of its output path
		version := strings.TrimSpace(runToEnd(t, "go", "list", "-m", "-f", "{{.Version}}", module+"@"+commit))
		shipped, _, _ := strings.Cut(readText(t, filepath.Join(origin, "otelcol-config", "manifest.yaml")), "\nreplaces:")
		manifest := writeText(t, "manifest.yaml", strings.ReplaceAll(shipped, module+" v0.0.0", module+" "+version))
		collector := regexp.MustCompile(`otlpreceiver (\S+)`).FindStringSubmatch(shipped)[1]
		runToEnd(t, "go", "run", "go.opentelemetry.io/collector/cmd/builder@"+collector, "--config", manifest)

		ours, err := filepath.Glob(filepath.Join(origin, "*", "foreshock*[eo]r"))
		require.NoError(t, err)
		require.NotEmpty(t, ours)
		assert.Equal(t, len(ours), strings.Count(runToEnd(t, "bin/otelcol/foreshock-otelcol", "components"), "- name: foreshock"), "%v", ours)
	})
}

func runsTheDemo(t *testing.T, program string) {
	assert.Regexp(t, `^foreshock version v\d`, runToEnd(t, program, "--version"))
	address := ports.Free(t)
	start(t, program, "demo", "--listen", address)
	await(t, address, "the demo's warning", func(page scrape.Page) bool { return page.Value("foreshock_warning", "cause", "heap_leak") == 1 })
}
