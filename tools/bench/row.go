package main

import "fmt"

// A row is a line of a table.
type row interface {
	title() string
	measure() (cells []string, err error)
}

// target is work that Foreshock has a target for, and that a peer may do too.
type target struct {
	work       string
	ours, peer figure
	target     string
}

func (t target) title() string { return t.work }

func (t target) measure() ([]string, error) {
	if t.peer.command == nil {
		ours, err := t.ours.once()
		return []string{t.ours.format(ours), "", "", t.target}, err
	}
	const turns = 5
	best, err := bestOf(turns, t.ours, t.peer)
	if err != nil {
		return nil, err
	}
	ours, theirs := best[0], best[1]
	return []string{t.ours.format(ours), fmt.Sprintf("%s (%s)", t.peer.format(theirs), t.peer.by), fmt.Sprintf("%.1fx", theirs/ours), t.target}, nil
}

// sizes is an interface whose Go benchmark has a small and a large input.
type sizes struct {
	work, pkg, benchmark string
	small, large         string // what those are
}

func (s sizes) title() string { return s.work }

func (s sizes) measure() (cells []string, err error) {
	for _, size := range [][2]string{{"small", s.small}, {"large", s.large}} {
		f := goBenchmark(s.pkg, s.benchmark+"/"+size[0], wallTime)
		took, err := f.once()
		if err != nil {
			return nil, err
		}
		cells = append(cells, size[1], f.format(took))
	}
	return cells, nil
}
