package replicas_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/confmap"

	"github.com/foreshock/foreshock/replicas"
	"github.com/foreshock/foreshock/topology"
)

type yaml = map[string]any

func read(written yaml) (replicas.Settings, error) {
	s := replicas.DefaultSettings()
	if err := confmap.NewFromStringMap(written).Unmarshal(&s); err != nil {
		return s, err
	}
	return s, confmap.Validate(s)
}

func TestAWorkloadsOwnSettingsComeFirst(t *testing.T) {
	settings, err := read(yaml{"min": 2, "workloads": yaml{
		"cart":       yaml{"target": 0.5, "max": 7},
		"shop/cart":  yaml{"max": 9},
		"shop/kafka": yaml{"enabled": true},
		"shop/batch": yaml{"enabled": false},
	}})
	require.NoError(t, err)
	for _, c := range []struct {
		namespace, name, controller string
		want                        int
	}{
		{"shop", "other", "", 6},
		{"test", "cart", "", 7},
		{"shop", "cart", "", 8},
		{"shop", "kafka", "StatefulSet", 6},
		{"test", "kafka", "StatefulSet", 0},
		{"shop", "batch", "Deployment", 0},
	} {
		s, o := newScenario(t), spread(4, 6)
		s.settings, o.Controller = settings.For(c.namespace, c.name), c.controller
		assert.Equal(t, c.want, s.hold(10*time.Minute, o).last().Recommended, c)
	}
}

func TestAClustersOwnSettingsAddToThoseForAll(t *testing.T) {
	settings, err := read(yaml{"workloads": yaml{
		"shop/cart":             yaml{"min": 4, "max": 9},
		"staging/shop/cart":     yaml{"min": 1},
		"cluster/eu1/shop/cart": yaml{"max": 20},
	}})
	require.NoError(t, err)
	for cluster, want := range map[string][2]int{"": {4, 9}, "prod": {4, 9}, "staging": {1, 9}, "cluster/eu1": {4, 20}} {
		s := settings.ForWorkload(topology.Workload{Cluster: cluster, Namespace: "shop", Name: "cart"})
		assert.Equal(t, want, [2]int{s.Min, s.Max}, cluster)
	}

	_, err = read(yaml{"workloads": yaml{"shop/cart": yaml{"min": 4}, "staging/shop/cart": yaml{"max": 2}}})
	assert.ErrorContains(t, err, "workload staging/shop/cart: max is 2")
}

func TestWhichKindsGetAdvice(t *testing.T) {
	advised := func(written yaml) (kinds []string) {
		settings, err := read(written)
		require.NoError(t, err)
		for _, kind := range []string{"Deployment", "Rollout", "ReplicaSet", "ReplicationController", "CloneSet", "StatefulSet", "CronJob", "Node", "Pod", "GameServerSet"} {
			s, o := newScenario(t), spread(4, 6)
			s.settings, o.Controller = settings, kind
			if s.hold(time.Minute, o).last().Reason != replicas.NotEnabled {
				kinds = append(kinds, kind)
			}
		}
		return kinds
	}
	assert.Equal(t, []string{"StatefulSet", "GameServerSet"}, advised(yaml{"controllers": []any{"StatefulSet", "GameServerSet"}}))
	assert.Equal(t, []string{"Deployment", "Rollout", "ReplicaSet", "ReplicationController", "CloneSet"}, advised(yaml{}))
}

func TestAWrongSettingIsNamed(t *testing.T) {
	for message, written := range map[string]yaml{
		"target is 70":                {"target": 70},
		"min is 0":                    {"min": 0},
		`method is "adapt"`:           {"method": "adapt"},
		`regressor is "lstm"`:         {"regressor": "lstm"},
		`controllers has "pod"`:       {"controllers": []any{"pod"}},
		`is written "Deployment"`:     {"controllers": []any{"Deployments"}},
		`is written "StatefulSet"`:    {"controllers": []any{"Statefulset"}},
		`"sts"; each must be a`:       {"controllers": []any{"sts"}},
		"signal is empty":             {"signal": ""},
		"per_replica is for signals":  {"per_replica": 100},
		"cpu_per_replica is -1":       {"cpu_per_replica": -1},
		"start_up is 120ns":           {"start_up": 120},
		"shrink_after is 300ns":       {"shrink_after": 300},
		`workloads has "shop/*"`:      {"workloads": yaml{"shop/*": yaml{"min": 2}}},
		"workload a/b: max is 3":      {"min": 5, "workloads": yaml{"a/b": yaml{"max": 3}}},
		"workload b: target is 0; it": {"workloads": yaml{"b": yaml{"target": 0}}},
	} {
		_, err := read(written)
		assert.ErrorContains(t, err, message)
	}
}
