// Package persist keeps the pipeline in step with a store that other collectors
// may write to as well. It decides when to read and write, and converts between
// the stages' types and the stored ones.
//
// Each group, and each workload's demand, is in one of the states in state.go,
// and has at most one task out.
package persist

import (
	"errors"
	"io/fs"
	"syscall"

	"github.com/foreshock/foreshock/config"
	"github.com/foreshock/foreshock/internal/task"
	modelstore "github.com/foreshock/foreshock/model-store"
)

// Access is what a pipeline does with the store.
type Access uint8

// The kinds of access. All but the first read once and write nothing.
const (
	ReadWrite Access = iota
	Replay           // leaves out the state of entities, which is from another time, but not habits
	Preview          // leaves out training sets, since it does not train
)

// Settings is what all groups and workloads of a pipeline share.
type Settings struct {
	Store  *modelstore.Store // nil stores nothing
	Access Access
	Tasks  *task.Queue

	Preset   config.Preset
	Learning config.Learning // with its defaults filled in
}

func (s *Settings) initialState() state {
	if s.Store == nil {
		return detached
	}
	return behind
}

// afterLoad is the trigger with which a load ends.
func (s *Settings) afterLoad() trigger {
	if s.Access != ReadWrite {
		return onlyLoadDone
	}
	return taskDone
}

// saveError passes over two errors that are no fault. ErrSuperseded is expected
// after a handover and while history is played, and frozen models may well be
// mounted read-only.
func saveError(err error, frozen bool) error {
	readOnly := errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
	if errors.Is(err, modelstore.ErrSuperseded) || (frozen && readOnly) {
		return nil
	}
	return err
}
