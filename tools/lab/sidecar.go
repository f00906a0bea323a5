package main

import (
	"context"
	"strings"
	"sync"

	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/receiver"
	"go.opentelemetry.io/collector/receiver/receivertest"

	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver"
)

// sidecarName is the name under which the sidecar sees a service.
func sidecarName(service string) string { return service + "-sidecar" }

// sidecar records the lab's JVMs from outside, through the foreshock_jvm receiver.
type sidecar struct {
	receiver receiver.Metrics

	mu       sync.Mutex
	followed map[int]*recording // by process
}

func startSidecar(ctx context.Context, services []service) (*sidecar, error) {
	factory := foreshockjvmreceiver.NewFactory()
	config := factory.CreateDefaultConfig().(*foreshockjvmreceiver.Config)
	config.Controller.CollectionInterval = step
	for _, s := range services {
		config.Include = append(config.Include, sidecarName(s.Name))
	}
	s := &sidecar{followed: map[int]*recording{}}
	next, err := consumer.NewMetrics(s.consume)
	if err != nil {
		return nil, err
	}
	if s.receiver, err = factory.CreateMetrics(ctx, receivertest.NewNopSettings(factory.Type()), config, next); err != nil {
		return nil, err
	}
	return s, s.receiver.Start(ctx, componenttest.NewNopHost())
}

func (s *sidecar) stop() error { return s.receiver.Shutdown(context.Background()) }

func (s *sidecar) follow(pid int, into *recording) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.followed[pid] = into
}

func (s *sidecar) forget(pid int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.followed, pid)
}

func (s *sidecar) consume(_ context.Context, metrics pmetric.Metrics) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, jvm := range metrics.ResourceMetrics().All() {
		pid, _ := jvm.Resource().Attributes().Get("process.pid")
		if into := s.followed[int(pid.Int())]; into != nil {
			line, err := new(pmetric.JSONMarshaler).MarshalMetrics(withoutMachine(jvm, into.instance))
			if err != nil {
				return err
			}
			into.write(line)
		}
	}
	return nil
}

// withoutMachine copies a JVM's metrics, less what describes the machine or container that the lab runs in.
func withoutMachine(jvm pmetric.ResourceMetrics, instance string) pmetric.Metrics {
	metrics := pmetric.NewMetrics()
	kept := metrics.ResourceMetrics().AppendEmpty()
	name, _ := jvm.Resource().Attributes().Get("service.name")
	kept.Resource().Attributes().PutStr("service.name", name.Str())
	kept.Resource().Attributes().PutStr("service.instance.id", instance)
	jvm.ScopeMetrics().CopyTo(kept.ScopeMetrics())
	for _, scope := range kept.ScopeMetrics().All() {
		scope.Metrics().RemoveIf(func(m pmetric.Metric) bool { return strings.Contains(m.Name(), "container.") })
	}
	return metrics
}
