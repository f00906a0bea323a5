// Package javatest runs the example service, examples/faulty-service, on a
// real JVM for tests.
package javatest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// JDK is the home directory of a JDK.
type JDK string

// OnPath is the JDK whose java and javac are on PATH.
const OnPath JDK = ""

// JDKs returns OnPath and the homes listed, as in PATH, in FORESHOCK_TEST_JDKS.
func JDKs() []JDK {
	jdks := []JDK{OnPath}
	for _, home := range filepath.SplitList(os.Getenv("FORESHOCK_TEST_JDKS")) {
		jdks = append(jdks, JDK(home))
	}
	return jdks
}

// String returns a short name, fit for a subtest.
func (j JDK) String() string {
	if j == OnPath {
		return "path"
	}
	return filepath.Base(string(j))
}

// Accepts reports whether a JVM starts with these flags.
func (j JDK) Accepts(flags ...string) bool {
	cmd := exec.Command(j.tool("java"), flags...)
	cmd.Args = append(cmd.Args, "-version")
	return cmd.Run() == nil
}

func (j JDK) tool(name string) string {
	if j == OnPath {
		return name
	}
	return filepath.Join(string(j), "bin", name)
}

// Program is the compiled service. It can be started many times.
type Program struct {
	jdk     JDK
	classes string
}

// Compile builds the service into a directory that lasts as long as the test.
func (j JDK) Compile(t testing.TB) Program {
	t.Helper()
	classes := t.TempDir()
	args := append([]string{"-source", "8", "-target", "8", "-Xlint:-options", "-d", classes}, serviceSources(t)...)
	output, err := exec.CommandContext(t.Context(), j.tool("javac"), args...).CombinedOutput()
	require.NoError(t, err, "this test needs a JDK, 8 or later\n%s", output)
	return Program{jdk: j, classes: classes}
}

// serviceSources returns the example's Java files, from a test in either module.
func serviceSources(t testing.TB) []string {
	t.Helper()
	dir, err := os.Getwd()
	require.NoError(t, err)
	for {
		if sources, _ := filepath.Glob(filepath.Join(dir, "examples", "faulty-service", "*.java")); len(sources) > 0 {
			return sources
		}
		require.NotEqual(t, dir, filepath.Dir(dir), "the test does not run inside the repository")
		dir = filepath.Dir(dir)
	}
}
