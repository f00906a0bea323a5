package engine

// CheckpointWorkloads queues the part of a checkpoint that concerns advice.
func (e *Engine) CheckpointWorkloads() {
	for _, w := range e.workloads {
		e.checkpointWorkload(w)
	}
}
