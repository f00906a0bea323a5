package persist

// A state is how a group, or a workload's demand, stands to its files.
type state uint8

const (
	// behind: the store may know more, so nothing is written before it has been
	// read. That holds at first, and after an absence, during which another
	// collector may have had the workload.
	behind      state = iota
	loading           // that read is out
	current           // nothing is out, and what is in the process may be written
	polling           // a look for a model that someone else has stored is out
	saving            // a write is out
	interrupted       // an absence was noticed during a poll or a write; once that is back, it is behind
	detached          // there is no store, or no further use for it
)

// A trigger is something that happens to a state.
type trigger uint8

const (
	queueLoad trigger = iota // of all the files
	queuePoll                // of the model alone
	queueSave
	taskDone      // with or without an error
	taskCancelled // before it left its queue
	gapSeen       // samples have come again after an absence
	onlyLoadDone  // the load of a read-only store, which is not read again
)

// transitions says which task may be queued when, and so when a write is allowed.
var transitions = [...]map[trigger]state{
	behind:      {queueLoad: loading},
	loading:     {taskDone: current, taskCancelled: behind, onlyLoadDone: detached},
	current:     {queuePoll: polling, queueSave: saving, gapSeen: behind},
	polling:     {taskDone: current, taskCancelled: current, gapSeen: interrupted},
	saving:      {taskDone: current, taskCancelled: current, gapSeen: interrupted},
	interrupted: {taskDone: behind, taskCancelled: behind},
	detached:    {},
}

// try moves to the next state, and reports whether there is one for that trigger.
func (s *state) try(t trigger) bool {
	next, ok := transitions[*s][t]
	if ok {
		*s = next
	}
	return ok
}

// HasTask reports whether a task is queued or running.
func (s *state) HasTask() bool { return *s != behind && *s != current && *s != detached }

// IsBehind reports whether the store may know more than the process, and has yet to be read.
func (s *state) IsBehind() bool { return *s == behind || *s == loading || *s == interrupted }
