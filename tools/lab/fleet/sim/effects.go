package sim

// effects is how the events and faults of the moment bear on one process. They
// say what is done to it, and its physics works out what follows.
type effects struct {
	faulty bool

	// Factors.
	traffic, cost, queryTime float64

	overload  float64 // unless 0, the load as a multiple of what the CPU can serve
	cpu       float64 // cores of background work
	spinning  float64 // threads
	callDelay float64 // seconds added to each outgoing call
	errors    float64 // share of requests

	live       float64 // bytes held in the heap
	fill       float64 // the share of the old generation that is live, at least
	allocation float64 // bytes a second, of which much lives long enough to be promoted

	metaspace, metaWaste float64 // used, and committed beyond that
	code, direct, native float64
	files, threads       float64
	heldConnections      float64

	// Workers that will never finish their request, by their state.
	blocked, parked, reading float64

	crashAfter float64 // unless 0, the age at which the process exits
	silent     bool    // it does not answer scrapes
}

var noEffects = effects{traffic: 1, cost: 1, queryTime: 1}

func (e *effects) stuck() float64 { return e.blocked + e.parked + e.reading }
