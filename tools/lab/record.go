package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"
)

const step = time.Second

// record runs one JVM and datasets both views of it.
func (l *lab) record(ctx context.Context, r run) error {
	own, err := l.datasets[r.service.Name].begin(r)
	if err != nil {
		return err
	}
	defer own.discard()
	outside, err := l.datasets[sidecarName(r.service.Name)].begin(r)
	if err != nil {
		return err
	}
	defer outside.discard()
	dir, err := os.MkdirTemp(l.scratch, r.instance())
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := handOver(dir); err != nil {
		return err
	}

	j, err := l.programs[r.service.Name].start(ctx, r, dir)
	if err != nil {
		return err
	}
	l.sidecar.follow(j.pid(), outside)
	result, err := l.observe(ctx, r, j, own)
	l.sidecar.forget(j.pid())
	j.stop()
	if err != nil {
		return err
	}
	switch {
	case !result.failure.IsZero():
		log.Printf("%s failed %s into its %s: %s", r.instance(), result.failure.Sub(result.onset).Round(time.Second), r.scenario, result.how)
	case r.isFault():
		log.Printf("%s ended before its %s made it fail", r.instance(), r.scenario)
	default:
		log.Printf("%s is done", r.instance())
	}
	return errors.Join(own.finish(result), outside.finish(result))
}

// observe records a JVM's own readings, begins its scenario on time, and returns when the run is over.
func (l *lab) observe(ctx context.Context, r run, j *jvm, own *recording) (outcome, error) {
	referee := newReferee(r, j.started, &l.stalls)
	ticker := time.NewTicker(step)
	defer ticker.Stop()
	for !referee.over(time.Now()) {
		select {
		case <-ctx.Done():
			return outcome{}, ctx.Err()
		case err := <-j.trouble:
			return outcome{}, err
		case <-j.exited:
			if !referee.faulty() {
				return outcome{}, fmt.Errorf("the JVM ended while it was healthy:\n%s", j.output())
			}
			referee.crashed(j.ended, j.lastError())
			return referee.outcome, nil
		case <-ticker.C:
		}
		line, now, err := j.read(ctx)
		if err != nil {
			continue // a JVM that is paused or dying leaves a gap, as it would in production
		}
		own.write(line)
		referee.see(now)
		if referee.due(now.at) {
			referee.onset = time.Now()
			if err := j.begin(ctx, r.scenario, r.rate); err != nil {
				return outcome{}, err
			}
		}
	}
	return referee.outcome, nil
}
