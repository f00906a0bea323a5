package table_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/input/table"
)

func FuzzParse(f *testing.F) {
	f.Add("time,a,b\n1770000000,1,2\n1770000060,,3e2\n")
	f.Add("sep=;\nReport\n\"Date\";Time;cpu\n;;%\n31.01.2026;14:05;1.234,5\n31.01.2026;14:04;50%\n")
	f.Add("Time\tx\n1/31/2026 2:05 PM\tn/a\n# note\n31 Jan 2026\t-1\n2026-02-01T00:00:00+01:00\t1,000\n")
	f.Add("Time,a,b\n1970-01-01 00:00:01,1.2 GiB,250 ms\n1770000000,0 B,1.5 mins\n1770000060,3 kB,0\n1770000120,,2 s\n")
	f.Fuzz(func(t *testing.T, text string) {
		got, err := table.Parse([]byte(text), "label")
		if err != nil {
			return
		}
		for i, row := range got.Rows {
			require.Len(t, row.Values, len(got.Columns))
			require.False(t, i > 0 && row.Time.Before(got.Rows[i-1].Time), "time must not fall")
			for _, v := range row.Values {
				require.False(t, math.IsInf(v, 0))
			}
		}
	})
}
