package stray

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"
)

const (
	// A smaller jump is not looked into. It silences no more than its own length.
	smallestJump = 10 * time.Minute
	// largestSkew is how far apart the clocks of two hosts may be, if one is in the wrong time zone.
	largestSkew = 24 * time.Hour

	// The bounds on what is held while a jump is looked into.
	heldLines = 4096
	heldSize  = 100_000

	maxClocks = 1 << 20
)

// Instant is the time since 1970.
type Instant = time.Duration

// A Mark stands for the points that one sender stamped with one time.
type Mark struct {
	Sender uint64
	Time   Instant
}

// A Line is one piece of a stream.
type Line[T any] struct {
	Content T
	Size    int          // in points, marked or not
	Points  map[Mark]int // how many each mark stands for
	// Strays is set by Find. It is true for those ahead, and false for those behind.
	Strays map[Mark]bool

	marks []Mark // in time order
	all   times
	own   map[uint64]times
}

// times sums up some points of a line.
type times struct {
	median, latest Instant
	points         int
}

// Find passes on the lines in their order, with their strays named. It reads
// ahead only at the start and where time jumps, to see whether it stays there.
func Find[T any](lines iter.Seq[*Line[T]]) iter.Seq[*Line[T]] {
	return func(yield func(*Line[T]) bool) {
		next, stop := iter.Pull(lines)
		defer stop()
		f := finder[T]{next: next, clocks: map[uint64]clock{}}
		for line := f.peek(0); line != nil; line = f.peek(0) {
			f.judge(line)
			f.held[0], f.held, f.size = nil, f.held[1:], f.size-line.Size
			if !yield(line) {
				return
			}
		}
	}
}

type finder[T any] struct {
	next  func() (*Line[T], bool)
	held  []*Line[T] // the first is being judged
	size  int
	ended bool

	clocks map[uint64]clock // by sender
	now    Instant          // of the last mark accepted
	points int              // accepted
}

// A clock is where a sender's accepted marks have come to.
type clock struct{ now, step Instant }

// peek returns a line, or nil if that is past the end or too far ahead.
func (f *finder[T]) peek(i int) *Line[T] {
	if i == len(f.held) && !f.ended && i < heldLines && f.size < heldSize {
		line, ok := f.next()
		if f.ended = !ok; ok {
			line.marks = slices.SortedFunc(maps.Keys(line.Points), func(a, b Mark) int {
				return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Sender, b.Sender))
			})
			f.held, f.size = append(f.held, line), f.size+line.Size
		}
	}
	if i < len(f.held) {
		return f.held[i]
	}
	return nil
}

func (f *finder[T]) judge(line *Line[T]) {
	if len(f.clocks) > maxClocks {
		clear(f.clocks)
	}
	for _, m := range line.marks {
		c, known := f.clocks[m.Sender]
		near := func(t Instant) bool { return t != 0 && (m.Time-t).Abs()/4 <= max(smallestJump/4, c.step) }
		if !near(c.now) && !near(f.now) {
			if stray, ahead := f.lookInto(m, cmp.Or(c.now, f.now)); stray {
				if line.Strays == nil {
					line.Strays = map[Mark]bool{}
				}
				line.Strays[m] = ahead
				continue
			}
		}
		if interval := m.Time - c.now; known && interval > 0 { // the step grows slowly, so that a gap is not taken for it
			c.step = min(interval, 2*max(c.step, smallestJump), largestSkew)
		}
		f.clocks[m.Sender], f.now = clock{m.Time, c.step}, m.Time
		f.points += line.Points[m]
	}
}

// lookInto judges a jump from the time before, which is 0 at the start, by the
// lines that follow. The sender's own lines know best. Those of the others
// count only where no skew between hosts could explain the distance.
func (f *finder[T]) lookInto(m Mark, before Instant) (stray, ahead bool) {
	own, all := poll{at: m.Time, before: before, margin: smallestJump}, poll{at: m.Time, before: before, margin: remote}
	others := poll{at: m.Time, before: before, margin: largestSkew}
	for i := 0; own.agree <= longestRun && own.votes() <= 2*longestRun; i++ {
		line := f.peek(i)
		if line == nil {
			break
		}
		line.sumUp()
		own.add(line.own[m.Sender])
		others.add(line.all)
		all.add(line.all)
	}
	switch {
	case own.isAhead(), all.earlier > all.agree+all.later && own.agree <= longestRun, own.votes() == 1 && others.isAhead():
		return true, true
	case own.isBehind(), all.isBehind() && own.agree <= longestRun:
		return true, false
	}
	// At the very end nothing follows to gainsay a jump, so its length and the few points after it must.
	isEnd := f.ended && own.votes() <= longestRun && all.points < f.points
	return isEnd && before != 0 && (m.Time-before).Abs() > remote, m.Time > before
}

// A poll counts the lines that speak for and against a time.
type poll struct {
	at, before Instant
	margin     time.Duration // by which a line must be earlier to speak against

	agree, earlier, later int
	points                int  // of the lines that are not earlier
	resumed               bool // the last line went on from before the jump
}

func (p *poll) add(t times) {
	if t.points == 0 {
		return
	}
	p.resumed = false
	switch {
	case p.at-t.latest > p.margin, p.at-t.median > remote:
		p.earlier++
		p.resumed = p.before != 0 && t.median >= p.before
		return
	case t.median-p.at > remote:
		p.later++
	default:
		p.agree++
	}
	p.points += t.points
}

func (p *poll) votes() int    { return p.agree + p.earlier + p.later }
func (p *poll) isAhead() bool { return p.earlier > p.agree+p.later || p.resumed }

// isBehind needs no margin. What is less far behind harms nothing, and is late at worst.
func (p *poll) isBehind() bool {
	return p.later > p.agree+p.earlier && (p.before == 0 || p.before-p.at > remote)
}

func (l *Line[T]) sumUp() {
	if l.own != nil {
		return
	}
	bySender := map[uint64][]Mark{}
	for _, m := range l.marks {
		bySender[m.Sender] = append(bySender[m.Sender], m)
	}
	l.all, l.own = l.timesOf(l.marks), make(map[uint64]times, len(bySender))
	for sender, marks := range bySender {
		l.own[sender] = l.timesOf(marks)
	}
}

func (l *Line[T]) timesOf(marks []Mark) (t times) {
	for _, m := range marks {
		t.latest, t.points = m.Time, t.points+l.Points[m]
	}
	passed := 0
	for _, m := range marks {
		if passed += l.Points[m]; 2*passed >= t.points {
			t.median = m.Time
			break
		}
	}
	return t
}
