package status_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/series"
	"github.com/foreshock/foreshock/internal/testkit/seriestest"
)

func TestNamesakesInTwoClustersStayApart(t *testing.T) {
	onPage(t, func(t *testing.T, p page) {
		in := func(cluster, workload string) seriestest.Subject {
			return seriestest.Subject{Cluster: cluster, Namespace: "shop", Workload: workload, Entity: workload + "-0", Kind: "jvm"}
		}
		p.emit(time.Second, func(b *seriestest.Batch) {
			b.Scored(in("prod", "db"), 3).Add(in("prod", "db"), series.Warning, "heap_leak", 1)
			b.Scored(in("staging", "db"), 0.2).Scored(in("prod", "cart"), 0.2)
		})
		assert.Equal(t, 3, p.get("overview?").Matches)
		assert.Equal(t, 1, p.get("overview?search=Staging").Matches)
		assert.Equal(t, "warning", p.get("entity?cluster=prod&namespace=shop&workload=db&entity=db-0").Level)
		assert.Equal(t, "healthy", p.get("entity?cluster=staging&namespace=shop&workload=db&entity=db-0").Level)

		// An address may leave out the cluster where that leaves no doubt.
		require.NotNil(t, p.get("workload?namespace=shop&workload=cart"))
		assert.NotNil(t, p.get("entity?namespace=shop&workload=cart&entity=cart-0"))
		assert.Nil(t, p.get("workload?namespace=shop&workload=db"))
	})
}
