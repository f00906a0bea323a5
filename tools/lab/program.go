package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
)

// program starts a service's JVM, with dir to write in.
type program interface {
	start(ctx context.Context, r run, dir string) (*jvm, error)
}

// shop is the example service, which makes its own load.
type shop struct{ jdk, jar string }

func (s shop) start(ctx context.Context, r run, dir string) (*jvm, error) {
	return startJVM(ctx, s.jdk, r, dir,
		fmt.Sprint("-Dload.rate=", r.service.Load), fmt.Sprint("-Dload.seed=", r.loadSeed), "-cp", s.jar, "FaultyService", "0")
}

func preparePrograms(ctx context.Context, services []service, o options, scratch string) (map[string]program, error) {
	jdks, err := findJDKs(ctx, o.jdks)
	if err != nil {
		return nil, err
	}
	for _, s := range services {
		if jdks[s.JDK] == "" {
			return nil, fmt.Errorf("%s needs JDK %d: add its home to -jdks, or choose other services with -only", s.Name, s.JDK)
		}
	}
	jar := filepath.Join(scratch, "faults.jar")
	if err := build(ctx, jdks[services[0].JDK], o.root, jar); err != nil {
		return nil, err
	}
	programs := map[string]program{}
	for _, s := range services {
		if s.Program == "shop" {
			programs[s.Name] = shop{jdks[s.JDK], jar}
		} else if programs[s.Name], err = newOpenSearch(jdks[s.JDK], o.openSearch, jar); err != nil {
			return nil, err
		}
	}
	return programs, nil
}

var javaVersion = regexp.MustCompile(`version "(?:1\.)?(\d+)`)

// findJDKs returns the home of the JDK on PATH and those listed, by major version.
func findJDKs(ctx context.Context, list string) (map[int]string, error) {
	homes := filepath.SplitList(list)
	if javac, err := exec.LookPath("javac"); err == nil {
		homes = append([]string{filepath.Dir(filepath.Dir(javac))}, homes...)
	}
	jdks := map[int]string{}
	for _, home := range homes {
		output, _ := exec.CommandContext(ctx, filepath.Join(home, "bin", "java"), "-version").CombinedOutput()
		match := javaVersion.FindSubmatch(output)
		if match == nil {
			return nil, fmt.Errorf("-jdks has %q: each entry must be a directory with a working bin/java", home)
		}
		major, _ := strconv.Atoi(string(match[1]))
		jdks[major], _ = filepath.Abs(home)
	}
	return jdks, nil
}

// build makes one jar, which is both the example service and the fault agent.
func build(ctx context.Context, jdk, root, jar string) error {
	sources, _ := filepath.Glob(filepath.Join(root, "examples", "faulty-service", "*.java"))
	if len(sources) == 0 {
		return errors.New("examples/faulty-service is not here: run the lab from the repository's root")
	}
	agent, classes := filepath.Join(root, "tools", "lab", "agent"), jar+".classes"
	if err := os.Mkdir(classes, 0o755); err != nil {
		return err
	}
	args := append([]string{"-source", "8", "-target", "8", "-d", classes, filepath.Join(agent, "FaultAgent.java")}, sources...)
	if err := runTool(ctx, jdk, "javac", args...); err != nil {
		return err
	}
	return runTool(ctx, jdk, "jar", "cfm", jar, filepath.Join(agent, "MANIFEST.MF"), "-C", classes, ".")
}

func runTool(ctx context.Context, jdk, tool string, args ...string) error {
	if output, err := exec.CommandContext(ctx, filepath.Join(jdk, "bin", tool), args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", tool, err, output)
	}
	return nil
}
