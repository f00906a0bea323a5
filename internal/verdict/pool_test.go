package verdict_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/foreshock/foreshock/internal/sample"
)

func TestAFullPoolThatNobodyWaitsForIsNoPage(t *testing.T) {
	assert.Zero(t, settledJVM().run(20*time.Minute, until(3, steady(features{sample.ConnectionsUsed: 50}))).pages())
}
