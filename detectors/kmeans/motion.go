package kmeans

import "github.com/foreshock/foreshock/detectors/matrix"

// Motion is ADApt's preprocessing. It describes a row by how the series has
// been moving, not by where it is, and so cannot see a lasting level shift.
type Motion struct {
	Difference int // subtract the row this many steps back
	Smooth     int // take the mean of this many differences
	Lags       int // append this many earlier means
}

// Lookback is how many rows must lead up to a row.
func (m Motion) Lookback() int { return m.Difference + m.Smooth - 1 + m.Lags }

// Dimensions is the length of the description of so many columns.
func (m Motion) Dimensions(columns int) int { return columns * (m.Lags + 1) }

// Describe fills dst with a description of each target row of series: for each
// of the columns in turn, its smoothed difference now and at each lag.
func (m Motion) Describe(dst *matrix.Dense, series matrix.Dense, targets, columns []int) {
	dst.Resize(len(targets), m.Dimensions(len(columns)))
	out := dst.Data[:0]
	for _, target := range targets {
		for _, column := range columns {
			for lag := range m.Lags + 1 {
				var sum float32
				for t := target - lag; t > target-lag-m.Smooth; t-- {
					sum += series.Row(t)[column] - series.Row(t - m.Difference)[column]
				}
				out = append(out, sum/float32(m.Smooth))
			}
		}
	}
}
