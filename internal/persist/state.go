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
	interrupted       // an absence was noticed while a task was out; once that is back, it is behind
	detached          // there is no store, or no further use for it
)

type event uint8

const (
	load    event = iota // a task is queued that reads everything,
	poll                 // or the model alone,
	save                 // or that writes
	finish               // the task is back, with or without an error
	cancel               // it was dropped from its queue
	absence              // samples have come again after a gap
	detach
)

// transitions is the whole protocol. An event that a state does not list leaves it as it is.
var transitions = [...]map[event]state{
	behind:      {load: loading},
	loading:     {finish: current, cancel: behind, absence: interrupted, detach: detached},
	current:     {poll: polling, save: saving, absence: behind},
	polling:     {finish: current, cancel: current, absence: interrupted},
	saving:      {finish: current, cancel: current, absence: interrupted},
	interrupted: {finish: behind, cancel: behind, detach: detached},
	detached:    {},
}

// on applies an event, and reports whether the state allowed it.
func (s *state) on(e event) bool {
	next, ok := transitions[*s][e]
	if ok {
		*s = next
	}
	return ok
}

// HasTask reports whether a task is queued or running.
func (s *state) HasTask() bool { return *s != behind && *s != current && *s != detached }

// IsBehind reports whether the store may know more than the process, and has yet to be read.
func (s *state) IsBehind() bool { return *s == behind || *s == loading || *s == interrupted }
