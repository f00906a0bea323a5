package table_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/input/table"
)

var first = time.Date(2026, 1, 31, 14, 5, 0, 0, time.UTC)

func TestFormsOfOneTable(t *testing.T) {
	for name, text := range map[string]string{
		"clean":              "timestamp,b,a,label\n2026-01-31T14:05:00Z,1500,0.5,0\n2026-01-31T14:06:00Z,2,-1.25,1\n",
		"Grafana":            "sep=,\n\"Time\",\"a\",\"b\"\n2026-01-31 14:06:00,-1.25,2\n2026-01-31 14:05:00,0.5,\"1,500\"\n",
		"German spreadsheet": "Last;;\n;;\nZeit;a;b\n31.01.2026 14:05;0,5;1.500\n;;\n31.01.2026 14:06;-1,25;2\n",
		"French spreadsheet": "date\ta\tb\n31/01/2026 14:05\t50 %\t1\u202f500\n31/01/2026 14:06\t−1,25\t2\n",
		"US spreadsheet":     "Date,2026-02-01\nDate,Time,a,b\n1/31/2026,2:05:00 PM,.5,1.5E+03\n1/31/2026,2:06:00 PM,-1.25,2\n",
		"epochs":             "a,ts,b\n0.5,1769868300,1500\n-1.25,1769868360000,2\n",
		"zones":              "time,a,b\n2026-01-31 15:05:00+01:00,0.5,1500\n\"Jan 31, 2026 14:06:00 UTC\",-1.25,2\n",
		"index and text":     ",time,host,version,a,b\n0,1769868300.0,db1,1.2.3,0.5,1500\n1,1769868360.0,db1,1.2.3,-1.25,2\n",
		"units and notes":    "time, a, b\n-, s, MB\n# warm\n1769868300, 0.5, 1500\ntime, a, b\n1769868360, -1.25, 2\nExported by hand\n",
	} {
		t.Run(name, func(t *testing.T) {
			got, err := table.Parse([]byte(text), "label")
			require.NoError(t, err)
			assert.Equal(t, []string{"a", "b"}, got.Columns)
			require.Len(t, got.Rows, 2)
			assert.Equal(t, []time.Time{first, first.Add(time.Minute)}, []time.Time{got.Rows[0].Time, got.Rows[1].Time})
			assert.Equal(t, [][]float64{{0.5, 1500}, {-1.25, 2}}, [][]float64{got.Rows[0].Values, got.Rows[1].Values})
		})
	}
}

func TestMissingCells(t *testing.T) {
	got, err := table.Parse([]byte("time,a,b\n1769868300,1,2\n1769868301,,NaN\n1769868302,n/a\n1769868303,+Inf,#DIV/0!\n"))
	require.NoError(t, err)
	require.Len(t, got.Rows, 4)
	for _, row := range got.Rows[1:] {
		assert.True(t, math.IsNaN(row.Values[0]) && math.IsNaN(row.Values[1]), row.Time)
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"time,a\n01/02/2026 10:00,1\n":                 `line 2: "01/02/2026 10:00" could be 1 February or 2 January; write times as`,
		"time;a\n1769868300;1,234\n":                   `line 2, column "a": "1,234" could have a decimal mark or a thousands separator`,
		"time;a\n1769868300;0.5\n1769868301;1,5\n":     `line 3, column "a": cannot read "1,5"`,
		"time,a\n1769868300,1.2 kWh\n":                 `line 2, column "a": cannot read "1.2 kWh" as a number`,
		"time,a\n1769868300,1 GiB\n1769868301,512\n":   `line 3, column "a": "512" and "1 GiB" have different kinds of unit`,
		"time,a\n1769868300,1\n1769868301,oops\n":      `line 3, column "a": cannot read "oops"`,
		"time,a\n1769868300,0,5\n":                     "line 2 has 3 cells but the header has 2",
		"time,a\n1769868300,1\nTotal,1\n":              `line 3: cannot read "Total" as a time`,
		"time,a\n2026-01-31 14:05:00 CST,1\n":          `line 2: cannot read "2026-01-31 14:05:00 CST" as a time`,
		"time,a\n1769868300,1\n1769868300,2\n":         "line 3: the time 2026-01-31T14:05:00Z is also on line 2",
		"time,a,a\n1769868300,1,2\n":                   `line 1: two columns are named "a"`,
		"time,host\n1769868300,db\n":                   "no column of numbers",
		"time,a,b\n1769868300,1,\"x\n1769868301,2,y\n": "line 2: a quotation mark is never closed",
		"1769868300,1\n1769868301,2\n":                 "a table needs a header",
	} {
		_, err := table.Parse([]byte(text))
		assert.ErrorContains(t, err, want, text)
	}
}
