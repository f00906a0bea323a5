package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

var httpAddress = regexp.MustCompile(`HttpServerTransport.*publish_address \{(\S+?)\}`)

// openSearch is a single OpenSearch 3 node on loopback, with the fault agent in it and no plugins.
type openSearch struct{ jdk, home, agent string }

func newOpenSearch(jdk, home, agent string) (openSearch, error) {
	if _, err := os.Stat(filepath.Join(home, "agent", "opensearch-agent.jar")); err != nil {
		return openSearch{}, fmt.Errorf("-opensearch is %q: it must be the home of OpenSearch 3, with agent, lib and modules in it", home)
	}
	home, err := filepath.Abs(home)
	return openSearch{jdk, home, agent}, err
}

func (o openSearch) start(ctx context.Context, r run, dir string) (*jvm, error) {
	if err := o.furnish(dir); err != nil {
		return nil, err
	}
	j, err := startJVM(ctx, o.jdk, r, dir,
		"-javaagent:"+o.agent,
		"-javaagent:"+filepath.Join(o.home, "agent", "opensearch-agent.jar"),
		"-Djava.security.policy="+filepath.Join(dir, "config", "agent.policy"),
		"-Djava.io.tmpdir="+filepath.Join(dir, "tmp"),
		"-Dopensearch.path.home="+dir,
		"-Dopensearch.path.conf="+filepath.Join(dir, "config"),
		"-Dopensearch.distribution.type=tar",
		// These four are what OpenSearch's own launcher would add.
		"-Dlog4j2.disable.jmx=true", "-Dlog4j.shutdownHookEnabled=false", "-Dio.netty.noUnsafe=true", "-Dio.netty.allocator.numDirectArenas=0",
		"-cp", filepath.Join(o.home, "lib", "*"), "org.opensearch.bootstrap.OpenSearch")
	if err != nil {
		return nil, err
	}
	j.driver = newDriver(r)
	// The node's start is recorded too, so nothing waits for it here.
	j.alongside(func(ctx context.Context) error {
		address, err := j.await(httpAddress)
		if err != nil {
			return err
		}
		return j.driver.drive(ctx, "http://"+address)
	})
	return j, nil
}

// furnish makes dir the home of one node.
func (o openSearch) furnish(dir string) error {
	var errs []error
	for _, sub := range []string{"bin", "config", "data", "lib", "logs", "modules", "plugins", "tmp"} {
		errs = append(errs, os.Mkdir(filepath.Join(dir, sub), 0o755), handOver(filepath.Join(dir, sub)))
	}
	const httpModule = "modules/transport-netty4" // the only one that the load needs
	errs = append(errs, os.CopyFS(filepath.Join(dir, httpModule), os.DirFS(filepath.Join(o.home, httpModule))))
	for name, text := range map[string]string{
		"opensearch.yml":    nodeSettings,
		"log4j2.properties": logSettings,
		"agent.policy":      fmt.Sprintf("grant codeBase %q { permission java.security.AllPermission; };\n", "file:"+o.agent),
	} {
		errs = append(errs, os.WriteFile(filepath.Join(dir, "config", name), []byte(text), 0o644))
	}
	return errors.Join(errs...)
}

const nodeSettings = `
discovery.type: single-node
network.host: 127.0.0.1
http.port: 0
transport.port: 0
cluster.routing.allocation.disk.threshold_enabled: false
`

const logSettings = `
appender.console.type = Console
appender.console.name = console
appender.console.layout.type = PatternLayout
appender.console.layout.pattern = %d %p %c{1} %m%n
rootLogger.level = info
rootLogger.appenderRef.console.ref = console
`
