package verdict

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/foreshock/foreshock/detectors/kmeans"
	"github.com/foreshock/foreshock/detectors/matrix"
	"github.com/foreshock/foreshock/internal/nan"
)

// Utilization is ADApt's device detector, for one resource of one node. It
// clusters the last hour's utilisation, and the node is overutilised while it
// is in a cluster above the threshold. Its zero value is ready.
type Utilization struct {
	Known, Over bool

	readings []float32 // oldest first
	read     time.Time
}

const (
	overutilized = 0.73
	// An hour is so many readings, at most.
	readingEvery, readingsKept = 30 * time.Second, 120
)

// Observe takes in the share of the resource that is in use, or NaN.
func (u *Utilization) Observe(at time.Time, share float32) {
	if nan.Is(share) || math.IsInf(float64(share), 0) {
		u.Known = false
		return
	}
	elapsed := at.Sub(u.read)
	if u.Known && elapsed < readingEvery {
		return
	}
	// A slow step stands for several readings, so that they still span an hour.
	u.readings = append(u.readings, slices.Repeat([]float32{share}, int(min(max(elapsed/readingEvery, 1), readingsKept)))...)
	u.readings = slices.Delete(u.readings, 0, max(len(u.readings)-readingsKept, 0))
	u.Known, u.Over, u.read = true, u.level(share) > overutilized, at
}

// level returns the centre of the cluster that the newest reading is in, which
// keeps noise around the threshold from flipping the verdict. The elbow may
// lump unlike levels together, so only the members near the reading count.
func (u *Utilization) level(share float32) float32 {
	if !near(share, overutilized) {
		return share // nothing near it is on the other side
	}
	points := matrix.Dense{Rows: len(u.readings), Cols: 1, Data: u.readings}
	clusters, err := kmeans.Train(context.Background(), points, kmeans.Settings{K: 10, Elbow: true}, rand.New(rand.NewPCG(1, 0)))
	if err != nil {
		return share
	}
	var sum, members float32
	matches := clusters.Nearest(new(kmeans.Scratch), points)
	for i, reading := range u.readings {
		if matches[i].Cluster == matches[len(matches)-1].Cluster && near(reading, share) {
			sum, members = sum+reading, members+1
		}
	}
	return sum / members
}

func near(a, b float32) bool { return max(a-b, b-a) <= 0.05 }
