package branch

// lookForCrossing tries the tuner's probe. If the clause wins there, the step is
// drawn back towards the boundary, and reported.
func (s *Searcher) lookForCrossing(clause int) {
	t := s.tuner
	wins := func(share float64) bool {
		for i, r := range t.probe.reach {
			s.shrunk[i] = share * r
		}
		t.work += t.passWork[len(t.z)]
		scores := s.pass.ForwardReach(s.frame, s.net, s.shrunk)
		return s.goal[clause][0].At(scores) <= 0
	}
	if !wins(1) {
		return
	}
	safe, crossed := 0.0, 1.0
	for range 30 {
		if middle := (safe + crossed) / 2; wins(middle) {
			crossed = middle
		} else {
			safe = middle
		}
	}
	step := t.probe.step()
	shrink(step, crossed)
	length := t.region.Length(step) * witnessRoom
	if !(length < s.upper) {
		return
	}
	s.upper = length
	s.suggest(step, clause)
}

// suggestWeakest offers the step at which the weakest open cell's bound is least.
// If the cell holds a crossing, that step is near it.
func (s *Searcher) suggestWeakest() {
	n := s.queue[0]
	s.enter(n)
	s.tuner.tune(n.m, carefulSteps)
	s.suggest(s.tuner.probe.step(), n.clause)
}

func (s *Searcher) suggest(step []float64, clause int) {
	if s.query.Suggest != nil {
		s.upper = min(s.upper, orInf(s.query.Suggest(step, clause)))
	}
}
