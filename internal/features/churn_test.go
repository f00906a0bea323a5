package features_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMemoryLevelsOffWhilePodsComeAndGo(t *testing.T) {
	f, pod := newFeed(t), 0
	heapAfter := func(pods int) float64 {
		for range pods {
			pod++
			row, now := fmt.Sprintf("namespace=prod,pod=job%d-x2k4z", pod), float64(6*pod)
			f.add(scraped(kubelet, now, cgroup(row+",container=app,id=/1", 1, 1), []reading{
				gauge("jvm_threads_current", 1, row), gauge("kube_job_status_active", 1, fmt.Sprint("namespace=prod,job_name=job", pod)),
				gauge("kube_pod_info", 1, row, fmt.Sprintf("node=n%d,host_ip=ip%[1]d,created_by_kind=Job,created_by_name=job%[1]d", pod)),
			}))
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	const pods = 4000
	settled := heapAfter(1000)
	assert.Less(t, (heapAfter(pods)-settled)/pods, 40.0, "bytes kept for each pod")
	assert.Less(t, f.Stats().Entities, 400)
}
