package features_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/features"
	"github.com/foreshock/foreshock/internal/sample"
)

// steps adds a request every 30 s, and returns the last one's samples by their entity in full.
func (f feed) steps(from, to float64, rows func(now float64) [][]reading) map[string]sample.Sample {
	latest := map[string]sample.Sample{}
	for now := from; now <= to; now += 30 {
		clear(latest)
		for _, s := range f.add(rows(now)...) {
			latest[s.Entity.String()] = s
		}
	}
	return latest
}

func names(samples map[string]sample.Sample) []string { return slices.Sorted(maps.Keys(samples)) }

// micrometer is a scraped JVM that has used so many seconds of CPU.
func micrometer(labels string, cpuSeconds, heap float64) []reading {
	return []reading{
		gauge("jvm_memory_used_bytes", heap, labels, "area=heap,id=G1 Old Gen"), counterOf("process_cpu_time_ns_total", 1e9*cpuSeconds, labels),
		gauge("process_start_time_seconds", float64(booted.Unix()), labels),
	}
}

func requested(labels string, cores float64) []reading {
	return []reading{gauge("kube_pod_container_resource_requests", cores, labels, "resource=cpu")}
}

const (
	dbRow  = "namespace=prod,pod=db-0,container=app"
	target = "service.name=pods,service.instance.id=10.1.0.2:80"
)

func TestClustersStayApart(t *testing.T) {
	for _, label := range []string{"cluster", "k8s.cluster.name", "k8s_cluster_name"} {
		f := newFeed(t)
		got := f.steps(0, 60, func(now float64) (rows [][]reading) {
			for name, size := range map[string]float64{"eu": 1, "us": 2} {
				in := "," + label + "=" + name
				rows = append(rows,
					scraped(kubeState, now, requested(dbRow+in, size)), scraped(kubelet, now, cgroup(dbRow+in+",id=/a", size*now, 400), cgroup("id=/,node=n1"+in, now, size)),
					scraped(target, now, micrometer(dbRow+in, size*now, 100)), scraped("service.name=vm,service.instance.id=h:80"+in, now, micrometer("", now, size)))
			}
			return rows
		})
		require.Len(t, got, 8, names(got))
		for name, size := range map[string]float64{"eu": 1, "us": 2} {
			requireValues(t, values{sample.CPU: size, sample.CPURequest: size}, got["db-0 of jvm "+name+"/prod/db (app)"])
			requireValues(t, values{sample.MemoryWorkingSet: size}, got["n1 of node "+name+"//n1"])
			requireValues(t, values{sample.HeapUsed: size}, got["h:80 of jvm "+name+"//vm"])
		}
	}
}

func TestAJVMIsInTheClusterOfItsPod(t *testing.T) {
	for name, test := range map[string]struct{ jvm, pod, want string }{
		"an agent leaves it out":            {"", ",cluster=eu", "eu/prod/db"},
		"an application names its own":      {",cluster=pulsar", ",cluster=eu", "eu/prod/db"},
		"and Kubernetes' metrics name none": {",cluster=pulsar", "", "prod/db"},
		"only the agent knows it":           {",k8s_cluster_name=eu", "", "eu/prod/db"},
	} {
		for _, jvmFirst := range []bool{false, true} {
			t.Run(fmt.Sprint(name, jvmFirst), func(t *testing.T) {
				f := newFeed(t)
				got := f.steps(0, 60, func(now float64) [][]reading {
					rows := [][]reading{scraped(kubelet, now, cgroup(dbRow+test.pod+",id=/a", now, 400)), scraped(target, now, micrometer(dbRow+test.jvm, now, 100))}
					if jvmFirst {
						slices.Reverse(rows)
					}
					return rows
				})
				require.Equal(t, []string{"db-0 of jvm " + test.want + " (app)", "db-0/app of container " + test.want + " (app)"}, names(got))
				requireValues(t, values{sample.MemoryWorkingSet: 400}, got[names(got)[0]])
				scales := f.Add(request(scraped(kubeState, 61, []reading{gauge("kube_statefulset_replicas", 1, "namespace=prod,statefulset=db"+test.pod)})), offline).Scales
				assert.Equal(t, test.want, scales[0].Workload.String())
			})
		}
	}
}

func TestAJVMLeavesANamesakeOnceItsOwnClusterShows(t *testing.T) {
	got := newFeed(t).steps(0, 120, func(now float64) [][]reading {
		rows := [][]reading{scraped(kubelet, now, cgroup(dbRow+",cluster=eu,id=/a", now, 400)), scraped(target, now, micrometer(dbRow+",cluster=us", now, 2))}
		if now > 30 {
			rows = append(rows, scraped(target, now, micrometer(dbRow+",cluster=eu", now, 1)))
		}
		return rows
	})
	requireValues(t, values{sample.HeapUsed: 1, sample.MemoryWorkingSet: 400}, got["db-0 of jvm eu/prod/db (app)"])
	requireValues(t, values{sample.HeapUsed: 2, sample.MemoryWorkingSet: absent}, got["db-0 of jvm us/prod/db (app)"])
}

func TestPatternsMayNameTheCluster(t *testing.T) {
	for pattern, want := range map[string]int{"prod/db": 0, "eu/prod/db": 1, "eu/*/*": 1, "eu/*": 2} {
		f := feed{features.NewExtractor(config.Input{Exclude: []string{pattern}}), t}
		assert.Len(t, f.add(scraped(target, 0, micrometer(dbRow+",cluster=eu", 1, 1), micrometer(dbRow+",cluster=us", 1, 1))), want, pattern)
	}
}

func TestCopiesFromAnHAPairCountOnce(t *testing.T) {
	for _, label := range []string{"prometheus_replica", "replica", "__replica__"} {
		f, perEntity := newFeed(t), map[string]int{}
		for now := 0.0; now < 600; now += 30 {
			for server, lag := range []float64{0, 7} {
				if server == 0 && now >= 300 { // it fails
					continue
				}
				in, at := fmt.Sprint(",", label, "=", server), now+lag
				batch := f.Add(request(
					scraped(kubeState, at, requested(dbRow+in, 2), []reading{gauge("kube_statefulset_replicas", 3, "namespace=prod,statefulset=db"+in)}),
					scraped(kubelet, at, cgroup(dbRow+in+",id=/a", at, 400)), scraped(target, at, micrometer(dbRow+in, at, 100))), offline)
				assert.Equal(t, 3, batch.Scales[0].Desired)
				for _, s := range batch.Samples {
					if perEntity[s.Entity.Name]++; now > 0 {
						requireValues(t, values{sample.CPU: 1, sample.CPURequest: 2, sample.MemoryWorkingSet: 400}, s)
					}
				}
			}
		}
		assert.Equal(t, map[string]int{"db-0": 19, "db-0/app": 19}, perEntity, "one step is lost as the other takes over")
	}
}

func TestAJVMIsPairedWithTheContainerThatHoldsIt(t *testing.T) {
	const mib = 1 << 20
	for name, test := range map[string]struct {
		label, other          string
		otherMemory, jvmCores float64
	}{
		"scraped through a known proxy":           {",container=istio-proxy", "istio-proxy", 60 * mib, 0.6},
		"through one too small to hold it":        {",container=mesh", "mesh", 60 * mib, 0},
		"through a large one with too little CPU": {",container=mesh", "mesh", 500 * mib, 0.6},
		"with no name":                       {"", "logs", 60 * mib, 0.6},
		"rightly named, beside a look-alike": {",container=app", "cache", 400 * mib, 0},
	} {
		t.Run(name, func(t *testing.T) {
			app, other := apiRow+",container=app", apiRow+",container="+test.other
			f, cpuSeconds, cores := newFeed(t), 0.0, test.jvmCores
			rows := func(now float64) [][]reading {
				cpuSeconds += 30 * cores
				return [][]reading{
					scraped(kubeState, now, requested(app, 1), requested(other, 0.1)),
					scraped(kubelet, now, cgroup(app+",id=/a", cpuSeconds, 700*mib), cgroup(other+",id=/b", now/100, test.otherMemory)),
					scraped(target, now, micrometer(apiRow+test.label, cpuSeconds, 300*mib)),
				}
			}
			for _, until := range []float64{300, 3000} {
				got := byName(slices.Collect(maps.Values(f.steps(until/10+30, until, rows))))["api-7d9c6b5f4-x2k4z"]
				assert.Equal(t, "app", got.RunsIn)
				requireValues(t, values{sample.CPURequest: 1, sample.MemoryResident: 350 * mib}, got)
				cores = 0 // an idle night does not undo it
			}
		})
	}
}

func TestAKnownProxyIsPassedOverWithoutUsageToGoBy(t *testing.T) {
	got := newFeed(t).one(
		scraped(kubeState, 0, requested(apiRow+",container=app", 1), requested(apiRow+",container=istio-proxy", 0.1)),
		scraped(target, 0, micrometer(apiRow+",container=istio-proxy", 1, 1)))
	requireValues(t, values{sample.CPURequest: 1}, got)
}

func TestAJVMScrapedDirectlyAndThroughItsProxyCountsOnce(t *testing.T) {
	app, proxy := apiRow+",container=app", apiRow+",container=istio-proxy"
	got := newFeed(t).steps(0, 60, func(now float64) [][]reading {
		return [][]reading{
			scraped(kubelet, now, cgroup(app+",id=/a", now, 700), cgroup(proxy+",id=/b", 0, 60)),
			scraped(target+"1", now, micrometer(proxy, now, 300)), scraped(target+"2", now, micrometer(app, now, 300)),
		}
	})
	assert.Len(t, got, 3, names(got))
}

func TestANativeSidecarHasItsLimitsAndLastExit(t *testing.T) {
	const proxy = apiRow + ",container=proxy"
	got := newFeed(t).one(scraped(kubeState, 0, []reading{
		gauge("kube_pod_init_container_resource_requests", 0.1, proxy, "resource=cpu"), gauge("kube_pod_init_container_resource_limits", 64, proxy, "resource=memory"),
		counterOf("kube_pod_init_container_status_restarts_total", 3, proxy), gauge("kube_pod_init_container_status_last_terminated_reason", 1, proxy, "reason=Error"),
		gauge("kube_pod_init_container_resource_requests", 1, apiRow, "container=migrate,resource=cpu"),
	}), scraped(kubelet, 0, cgroup(proxy+",id=/a", 1, 9)))
	requireValues(t, values{sample.CPURequest: 0.1, sample.MemoryLimit: 64, sample.Restarts: 3}, got)
	assert.Equal(t, "Error", got.LastExit)
}

func TestAJVMKnowsWhyItsContainerLastEnded(t *testing.T) {
	f := newFeed(t)
	for i, reason := range []string{"Error", "OOMKilled", "Error"} {
		now := float64(30 * i)
		got := f.one(scraped(kubeState, now, []reading{
			gauge("kube_pod_container_status_last_terminated_reason", 1, dbRow, "reason="+reason),
			gauge("kube_pod_container_status_last_terminated_reason", 0, dbRow, "reason=Completed"),
		}), scraped(target, now, micrometer(dbRow, now, 1)))
		assert.Equal(t, reason, got.LastExit)
	}
}

func TestAPodHasTheKindOfItsOwner(t *testing.T) {
	for owner, want := range map[string]string{
		"created_by_kind=ReplicaSet,created_by_name=web-7d9c6b5f4":  "Deployment web",
		"created_by_kind=ReplicaSet,created_by_name=argo-7d9c6b5f4": "Rollout canary",
		"created_by_kind=ReplicaSet,created_by_name=bare":           "ReplicaSet bare",
		"created_by_kind=ReplicationController,created_by_name=a-7": "ReplicationController a",
		"created_by_kind=StrimziPodSet,created_by_name=kafka":       "StrimziPodSet kafka",
		"created_by_kind=Job,created_by_name=report-29012345":       "Job report",
		"created_by_kind=Node,created_by_name=0":                    "Node db",
		"created_by_kind=<none>,created_by_name=<none>":             "Pod db",
		"node=n1": "Pod db",
	} {
		got := newFeed(t).one(scraped(kubeState, 0, []reading{
			gauge("kube_pod_info", 1, "namespace=prod,pod=db-0", owner),
			gauge("kube_replicaset_owner", 1, "namespace=prod,replicaset=argo-7d9c6b5f4,owner_kind=Rollout,owner_name=canary"),
			gauge("kube_replicaset_owner", 1, "namespace=prod,replicaset=bare"),
		}), scraped(kubelet, 0, cgroup(dbRow+",id=/a", 1, 1)))
		assert.Equal(t, want, got.Controller+" "+got.Entity.Workload.Name)
	}
	assert.Equal(t, "StatefulSet", newFeed(t).one(measured(apiPod+",k8s.statefulset.name=db", booted, epoch, heap(1))).Controller)
}

func TestReplicaSetsCountWhereTheirOwnerDoesNot(t *testing.T) {
	set := func(name, kind string, replicas float64) []reading {
		row := "namespace=a,replicaset=web-" + name
		return []reading{
			gauge("kube_replicaset_owner", 1, row, "owner_name=web,owner_kind="+kind),
			gauge("kube_replicaset_spec_replicas", replicas, row), gauge("kube_replicaset_status_ready_replicas", replicas, row),
		}
	}
	deployment := func(replicas float64) []reading {
		const row = "namespace=a,deployment=web"
		return []reading{gauge("kube_deployment_spec_replicas", replicas, row), gauge("kube_deployment_status_replicas_available", replicas, row)}
	}
	last := func(f feed, now float64, rows ...[]reading) string {
		scales := f.Add(request(scraped(kubeState, now, rows...)), offline).Scales
		s := scales[len(scales)-1]
		return fmt.Sprint(s.Workload, " ", s.Controller, " ", s.Desired, s.Ready)
	}
	assert.Equal(t, "a/web Deployment 5 5", last(newFeed(t), 0, set("bbbbbb", "Deployment", 4), set("cccccc", "Deployment", 2), deployment(5)))
	assert.Equal(t, "a/web Rollout 4 4", last(newFeed(t), 0, set("bbbbbb", "Rollout", 4), deployment(0)), "the Deployment is only its template")

	f := newFeed(t)
	assert.Equal(t, "a/web Rollout 6 6", last(f, 0, set("bbbbbb", "Rollout", 4), set("cccccc", "Rollout", 2), set("dddddd", "Rollout", 0)))
	for now := 30.0; now < 600; now += 30 {
		assert.Equal(t, "a/web Rollout 5 5", last(f, now, set("bbbbbb", "Rollout", 0), set("cccccc", "Rollout", 5), set("dddddd", "Rollout", 0)))
	}
}

func TestTheReleaseIsTheBestThatIsKnown(t *testing.T) {
	const db = "k8s.namespace.name=prod,k8s.pod.name=db-0"
	for resource, want := range map[string]string{
		apiPod + ",service.version=1.2":       "1.2",
		apiPod:                                "7d9c6b5f4",
		db + ",k8s.replicaset.name=db-5c4b":   "5c4b",
		db + ",controller_revision_hash=db-9": "db-9",
		db:                                    "db:15",
		shop + ",container.image.name=a,container.image.tag=v2": "a:v2",
		shop: booted.Format(time.RFC3339),
	} {
		got := newFeed(t).add(scraped(kubelet, 0, cgroup(dbRow+",id=/a,image=db:15", 1, 9)), measured(resource, booted, epoch, heap(1)))
		assert.Equal(t, want, got[len(got)-1].Release, resource)
	}
}

func TestAnUnnamedReleaseIsTheStartOfTheOldestProcess(t *testing.T) {
	f, starts := newFeed(t), []time.Time{booted.Add(time.Minute), booted, booted.Add(2 * time.Minute)}
	var releases []string
	for now := 0.0; now < 900; now += 30 {
		for i := range starts {
			if now == 300 {
				starts[i] = at(290 + float64(i))
			}
			if s := f.one(measured(fmt.Sprint(shop, i), starts[i], at(now), cpu(1))); now > 0 {
				releases = append(releases, s.Release)
			}
		}
	}
	assert.Equal(t, []string{booted.Format(time.RFC3339), at(290).Format(time.RFC3339)}, slices.Compact(releases))
}

func TestReplicasWithOneResourceAreToldApartByStartTime(t *testing.T) {
	push := func(i int, started time.Time, now float64) []reading {
		return measured("service.name=shop", started, at(now), gauge("jvm.memory.used", float64(i), "application=shop,area=heap,id=G1 Old Gen"),
			in("milliseconds", gauge("process.start.time", float64(started.UnixMilli()), "application=shop")))
	}
	f, heaps := newFeed(t), map[string][]float64{}
	starts := []time.Time{booted.Add(time.Minute), booted, booted.Add(time.Millisecond)}
	for now := 0.0; now < 3600; now += 60 {
		for i, started := range starts {
			s := f.one(push(i, started, now)) // at the very same time, as with deltas
			heaps[s.Entity.Name] = slices.Compact(append(heaps[s.Entity.Name], s.Values[sample.HeapUsed]))
			assert.Equal(t, "shop", s.Entity.Workload.Name)
			assert.Empty(t, s.Problem)
		}
	}
	assert.Equal(t, map[string][]float64{"shop": {0}, "shop@2026-03-01T11:00:00.000Z": {1}, "shop@2026-03-01T11:00:00.001Z": {2}}, heaps)
	assert.Empty(t, f.add(push(1, booted, 3600)[:1]), "a part without the start time could be anyone's")

	alone := newFeed(t)
	alone.one(push(0, booted, 0))
	assert.Equal(t, "shop", alone.one(push(0, at(10), 70)).Entity.Name, "a restart keeps the name")
}

func TestReplicasWhoseSeriesAreMixedSaySo(t *testing.T) {
	f := newFeed(t)
	problemAt := func(step, replica int) string {
		started := booted.Add(time.Duration(replica) * time.Minute)
		return f.one(scraped(target, float64(30*step), micrometer("", float64(step*(1+replica)), 1)[:2],
			[]reading{gauge("process_start_time_seconds", float64(started.Unix()))})).Problem
	}
	for step := range 100 {
		if problem := problemAt(step, step%4); step >= 8 {
			require.Equal(t, "shared_identity", problem)
		}
	}
	for step := 100; step < 200; step++ {
		problemAt(step, 0)
	}
	assert.Empty(t, problemAt(200, 0))
}

func TestANewInstanceIDInAPodIsARestartEvenWithoutStartTimes(t *testing.T) {
	f := newFeed(t)
	scrape := func(instance string, now float64) sample.Sample {
		return f.one(scraped("service.name=shop,service.instance.id="+instance, now, []reading{gauge("jvm_class_count", 1, apiRow)}))
	}
	scrape("a", 0)
	before, after := scrape("a", 30), scrape("b", 70)
	assert.Equal(t, before.Entity, after.Entity)
	assert.Equal(t, []time.Time{{}, at(70)}, []time.Time{before.Started, after.Started})
}

func TestAJVMThatCannotBeScrapedIsDownForAWhile(t *testing.T) {
	f, states := newFeed(t), ""
	for now := 0.0; now < 7200; now += 30 {
		rows := append(requested(dbRow, 2), gauge("up", 0, dbRow), gauge("up", 0, "namespace=prod,pod=go-0"))
		if now < 90 || now == 180 {
			rows = slices.Concat(requested(dbRow, 2), []reading{gauge("up", 1, dbRow)}, micrometer(dbRow+",application=db", now, 1))
		}
		state := "."
		for _, s := range f.add(scraped(target, now, rows)) {
			state = fmt.Sprint(s.Values[sample.Up])
			requireValues(t, values{sample.CPURequest: 2}, s)
			assert.Equal(t, s.IsDown(), !s.Values.Has(sample.HeapUsed))
		}
		states += state
	}
	assert.Regexp(t, `^111\.001\.0{118}\.+$`, states)
}

func TestAServicesOwnSystemMetricsAreNoNode(t *testing.T) {
	for resource, want := range map[string]int{
		"host.name=h":                               1,
		"host.name=h,service.name=py":               0,
		"host.name=h,telemetry.sdk.language=python": 0,
	} {
		assert.Len(t, newFeed(t).add(scraped(resource, 0, []reading{level("system.memory.usage", 30, "state=used")})), want, resource)
	}
	md := pmetric.NewMetrics()
	request(scraped("host.name=h,service.name=otelcol", 0, []reading{level("system.memory.usage", 30, "state=used")})).CopyTo(md)
	md.ResourceMetrics().At(0).ScopeMetrics().At(0).Scope().SetName("otelcol/hostmetricsreceiver")
	assert.Len(t, newFeed(t).Add(md, offline).Samples, 1)
}

func TestAnInitContainerThatHasEndedIsNoJVMsContainer(t *testing.T) {
	got := newFeed(t).one(
		scraped(kubeState, 0, requested(apiRow+",container=app", 1), []reading{counterOf("kube_pod_init_container_status_restarts_total", 0, apiRow, "container=init")}),
		scraped(target, 0, micrometer(apiRow, 1, 1)))
	requireValues(t, values{sample.CPURequest: 1}, got)
}

func TestZGCsHeapIsAddedToItsContainersResidentMemory(t *testing.T) {
	got := newFeed(t).add(scraped(kubelet, 0, cgroup(apiRow+",container=app,id=/a", 1, 1200)),
		measured(apiContainer, booted, epoch, pool("committed", "ZGC Young Generation", 300), pool("committed", "ZGC Old Generation", 200)))
	requireValues(t, values{sample.MemoryResident: 1100, sample.HeapCommitted: 500}, got[1])
}

func TestAJVMThatPushesAndIsScrapedThroughItsProxyCountsOnce(t *testing.T) {
	app, proxy := apiRow+",container=app", apiRow+",container=istio-proxy"
	got := newFeed(t).steps(0, 60, func(now float64) [][]reading {
		return [][]reading{
			scraped(kubelet, now, cgroup(app+",id=/a", now, 700), cgroup(proxy+",id=/b", 0, 60)),
			scraped(target, now, micrometer(proxy, now, 300)), measured(apiContainer, booted.Add(3*time.Second), at(now), heap(300)),
		}
	})
	assert.Len(t, got, 3, names(got))
}

func TestAPendingPodDoesNotUndoItsWorkloadsCluster(t *testing.T) {
	f := newFeed(t)
	for now := 0.0; now < 1800; now += 30 {
		scales := f.Add(request(
			scraped(kubeState, now, requested(dbRow, 1), requested("namespace=prod,pod=db-1,container=app", 1)),
			scraped(target, now, micrometer(dbRow+",k8s_cluster_name=eu", now, 1)),
			scraped(kubeState, now, []reading{gauge("kube_statefulset_replicas", 2, "namespace=prod,statefulset=db")})), offline).Scales
		require.Equal(t, "eu/prod/db", scales[0].Workload.String())
	}
}

func TestAJVMIsNotDownWhileAnotherServerScrapesIt(t *testing.T) {
	f := newFeed(t)
	for now := 0.0; now < 300; now += 30 {
		first := append(micrometer(dbRow+",replica=0", now, 1), gauge("up", 1, dbRow, "replica=0"))
		if now >= 120 {
			first = []reading{gauge("up", 0, dbRow, "replica=0")}
		}
		for _, s := range append(f.add(scraped(target, now, first)), f.add(scraped(target, now+7, micrometer(dbRow+",replica=1", now, 1)))...) {
			require.False(t, s.IsDown(), s.Time)
		}
	}
}

func TestANewReplicaDoesNotTakeTheFirstOnesName(t *testing.T) {
	f := newFeed(t)
	push := func(started time.Time, now float64) []sample.Sample {
		return f.add(measured("service.name=shop", started, at(now), gauge("jvm.threads.live", 1), in("milliseconds", gauge("process.start.time", float64(started.UnixMilli())))))
	}
	push(booted, 0)
	push(booted, 60)
	assert.Empty(t, push(at(80), 115))
	assert.Equal(t, "shop", push(booted, 120)[0].Entity.Name)
	assert.Equal(t, "shop@2026-03-01T12:01:20.000Z", push(at(80), 175)[0].Entity.Name)
}
