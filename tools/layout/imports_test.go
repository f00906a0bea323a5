package layout

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

const module = "github.com/foreshock/foreshock/"

// layers lists the parts of the module, each with the packages beneath it. A
// part may import only those of earlier layers.
var layers = [][]string{
	{"topology", "detectors/matrix", "internal/nan", "internal/prefetch", "internal/trend", "examples"},
	{"internal/kernel", "internal/sample"},
	{"detectors"},
	{"replicas", "internal/signals"},
	{"config", "model-store", "internal/verdict"},
	{"internal/features", "internal/preset", "internal/result"},
	{"internal/input", "internal/engine", "internal/series", "internal/glossary"},
	{"internal/learning", "internal/status"},
	{"internal/task"},
	{"internal/advice"},
	{"internal/persist"},
	{"internal/pipeline"},
	{"internal/scorecard"},
	{"receiver", "processor", "connector", "exporter"},
	{"cmd"},
	{"internal/testkit"},
}

// onlyFor narrows who may import something, where the layers alone would allow more.
var onlyFor = map[string][]string{
	// A stage does not know how it is stored.
	module + "model-store": {"internal/persist", "internal/pipeline", "connector", "receiver", "cmd"},
	// Whatever shows results knows only package result.
	module + "internal/engine":   {"internal/learning", "internal/advice", "internal/persist", "internal/pipeline"},
	module + "internal/learning": {"internal/task", "internal/persist", "internal/pipeline"},
	// Only what reads or writes metrics knows the Collector.
	"go.opentelemetry.io": {
		"internal/features", "internal/input", "internal/series", "internal/status", "internal/testkit",
		"receiver", "processor", "connector", "exporter", "cmd",
	},
}

var loadModule = sync.OnceValues(func() ([]*packages.Package, error) {
	return packages.Load(&packages.Config{Dir: "../..", Mode: packages.NeedName | packages.NeedImports | packages.NeedTypes}, "./...")
})

func modulePackages(t *testing.T) []*packages.Package {
	all, err := loadModule()
	require.NoError(t, err)
	require.NotEmpty(t, all)
	for _, p := range all {
		require.Empty(t, p.Errors)
	}
	return all
}

func within(path, parent string) bool { return strings.HasPrefix(path+"/", parent+"/") }

// place returns the part that a package belongs to, and its layer.
func place(t *testing.T, path string) (part string, layer int) {
	for i, parts := range layers {
		for _, candidate := range parts {
			if within(path, module+candidate) && len(candidate) > len(part) {
				part, layer = candidate, i
			}
		}
	}
	require.NotEmpty(t, part, "%s is in no layer", path)
	return part, layer
}

func TestImportsPointOneWay(t *testing.T) {
	for _, p := range modulePackages(t) {
		part, layer := place(t, p.PkgPath)
		for imported := range p.Imports {
			if strings.HasPrefix(imported, module) {
				importedPart, importedLayer := place(t, imported)
				assert.True(t, importedPart == part || importedLayer < layer, "%s imports %s, which is not in an earlier layer", p.PkgPath, imported)
			}
			for restricted, parts := range onlyFor {
				if within(imported, restricted) && !within(p.PkgPath, restricted) {
					assert.True(t, slices.Contains(parts, part), "%s imports %s, which only %v may", p.PkgPath, imported, parts)
				}
			}
		}
	}
}
