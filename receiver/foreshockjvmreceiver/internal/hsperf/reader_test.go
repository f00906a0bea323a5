package hsperf_test

import (
	"bytes"
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/testkit/hsperftest"
	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/hsperf"
)

const mib = hsperftest.MiB

func read(file []byte) (hsperf.Reading, error) {
	reader, err := hsperf.NewReader(bytes.NewReader(file))
	if err != nil {
		return hsperf.Reading{}, err
	}
	return reader.Read()
}

func TestHeapsAreNamedAsMXBeansNameThem(t *testing.T) {
	type pools = []hsperf.Pool
	heap := func(name string, used, committed, limit int64) hsperf.Pool {
		if used > 0 {
			used *= mib
		}
		return hsperf.Pool{Name: name, Heap: true, Used: used, Committed: committed * mib, Limit: limit * mib}
	}
	old := hsperftest.Base().Space("generation.1", 0, 20*mib, 80*mib).Space("generation.1.space.0", 9*mib, 20*mib, 80*mib)
	young := old.Space("generation.0", 0, 16*mib, 40*mib).Space("generation.0.space.0", 5*mib, 10*mib, 32*mib)
	copying := young.Space("generation.0.space.1", 0, 2*mib, 4*mib).Space("generation.0.space.2", 1*mib, 3*mib, 4*mib).
		Collector(0, "young", 1, 1).Collector(1, "full", 1, 1)
	policy := func(name string) hsperftest.Counters {
		return copying.With(hsperftest.Counters{"sun.gc.policy.name": name, "sun.os.hrt.ticks": 1})
	}

	for name, test := range map[string]struct {
		counters   hsperftest.Counters
		pools      pools
		collectors []string
	}{
		"Serial": {
			policy("Copy:MSC"),
			pools{heap("Eden Space", 5, 10, 32), heap("Survivor Space", 1, 3, 4), heap("Tenured Gen", 9, 20, 80)},
			[]string{"Copy", "MarkSweepCompact"},
		},
		"Serial with eden not sampled": {
			copying.With(hsperftest.Counters{"sun.gc.policy.name": "Copy:MSC"}),
			pools{heap("Eden Space", hsperf.Unknown, 10, 32), heap("Survivor Space", 1, 3, 4), heap("Tenured Gen", 9, 20, 80)},
			[]string{"Copy", "MarkSweepCompact"},
		},
		"Parallel": {
			policy("ParScav:MSC"),
			pools{heap("PS Eden Space", 5, 10, 35), heap("PS Survivor Space", 1, 3, 3), heap("PS Old Gen", 9, 20, 80)},
			[]string{"PS Scavenge", "PS MarkSweep"},
		},
		"CMS": {
			policy("ParNew:CMS"),
			pools{heap("Par Eden Space", 5, 10, 32), heap("Par Survivor Space", 1, 3, 4), heap("CMS Old Gen", 9, 20, 80)},
			[]string{"ParNew", "ConcurrentMarkSweep"},
		},
		"ZGC": {old.Collector(2, "Z concurrent cycle pauses", 3, 1), pools{heap("ZHeap", 9, 20, 80)}, []string{"ZGC Pauses"}},
		"generational ZGC": {
			young.Collector(0, "ZGC minor collection pauses", 3, 1).Collector(2, "ZGC major collection pauses", 5, 1),
			pools{heap("ZGC Young Generation", 5, 10, 32), heap("ZGC Old Generation", 9, 20, 80)},
			[]string{"ZGC Minor Pauses", "ZGC Major Pauses"},
		},
		"Shenandoah": {
			old.Space("generation.1.space.0", 9*mib, 80*mib, 80*mib).Collector(0, "Shenandoah partial", 0, 0).Collector(1, "Shenandoah full", 9, 1),
			pools{heap("Shenandoah", 9, 20, 80)},
			nil,
		},
		"an unknown collector": {counters: old.Collector(0, "Future", 1, 1), pools: pools{heap("Heap", 9, 20, 80)}},
		"no heap counters":     {counters: hsperftest.Base()},
	} {
		t.Run(name, func(t *testing.T) {
			reading, err := read(test.counters.Bytes())
			require.NoError(t, err)
			assert.Equal(t, test.pools, reading.Pools)
			var collectors []string
			for _, collector := range reading.Collectors {
				collectors = append(collectors, collector.Name)
			}
			assert.Equal(t, test.collectors, collectors)
		})
	}
}

func TestByteOrdersAgree(t *testing.T) {
	little, err := read(hsperftest.G1().Encode(binary.LittleEndian))
	require.NoError(t, err)
	big, err := read(hsperftest.G1().Encode(binary.BigEndian))
	require.NoError(t, err)
	assert.Equal(t, little, big)
}

func TestACollectionCountsOnceItHasEnded(t *testing.T) {
	file := bytes.NewReader(hsperftest.G1().Bytes())
	reader, err := hsperf.NewReader(file)
	require.NoError(t, err)
	count := func(invocations, entry, exit int) int64 {
		file.Reset(hsperftest.G1().With(hsperftest.Counters{
			"sun.gc.collector.0.invocations": invocations, "sun.gc.collector.0.lastEntryTime": entry, "sun.gc.collector.0.lastExitTime": exit,
		}).Bytes())
		reading, err := reader.Read()
		require.NoError(t, err)
		return reading.Collectors[0].Count
	}
	assert.EqualValues(t, 7, count(8, 30, 20), "under way")
	assert.EqualValues(t, 8, count(8, 30, 40), "ended")
	assert.EqualValues(t, 9, count(9, 30, 40), "counted, with its entry not yet stamped")
	assert.EqualValues(t, 9, count(9, 50, 40), "which must not make the count fall")
}

func TestFindsCountersThatAreAddedLater(t *testing.T) {
	file := bytes.NewReader(hsperftest.Base().Bytes())
	reader, err := hsperf.NewReader(file)
	require.NoError(t, err)
	file.Reset(hsperftest.G1().Bytes())
	reading, err := reader.Read()
	require.NoError(t, err)
	assert.Len(t, reading.Pools, 5)
}

func TestRefusesDamage(t *testing.T) {
	for name, offset := range map[string]int{
		"magic": 0, "version": 4, "used": 8, "first entry": 24, "entries": 28, "entry length": 32, "name offset": 36, "data offset": 48,
	} {
		file := hsperftest.G1().Bytes()
		binary.LittleEndian.PutUint32(file[offset:], 0xffffffff)
		_, err := read(file)
		assert.ErrorIs(t, err, hsperf.ErrCorrupt, name)
	}
	_, err := read(hsperftest.Counters{"some.counter": 1}.Bytes())
	assert.ErrorIs(t, err, hsperf.ErrCorrupt, "not a JVM's counters")
}

// FuzzReader rewrites the file under an open reader, as its owner can.
func FuzzReader(f *testing.F) {
	f.Add(hsperftest.G1().Bytes(), hsperftest.Base().Bytes())
	f.Add(hsperftest.Base().Encode(binary.BigEndian), hsperftest.G1().Bytes())
	f.Fuzz(func(t *testing.T, first, second []byte) {
		file := bytes.NewReader(first)
		reader, err := hsperf.NewReader(file)
		if err != nil {
			return
		}
		for _, data := range [][]byte{first, second, first} {
			file.Reset(data)
			reading, _ := reader.Read()
			reader.Command()
			for _, collector := range reading.Collectors {
				assert.Positive(t, collector.Count)
				assert.True(t, collector.Seconds >= 0 && collector.Seconds < 1e19, "%v seconds", collector.Seconds)
			}
		}
	})
}
