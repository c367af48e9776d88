package branch

// lookForCrossing tries the step at which the tuner's bound is least. If the rival
// wins there, it is drawn back towards the boundary, and reported.
func (s *Searcher) lookForCrossing(rival int) {
	t := s.tuner
	wins := func(share float64) bool {
		for i, r := range t.reach {
			t.shrunk[i] = share * r
		}
		t.work += t.passWork[len(t.z)]
		scores := s.pass.ForwardReach(s.frame, s.net, t.shrunk)
		return scores[rival] >= scores[s.query.Class]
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
	step := t.worstStep()
	for j := range step {
		step[j] *= crossed
	}
	length := t.region.Length(step) * witnessRoom
	if !(length < s.upper) {
		return
	}
	s.upper = length
	s.suggest(step, rival)
}

// suggestWeakest offers the step at which the weakest open cell's bound is least.
// If the cell holds a crossing, that step is near it.
func (s *Searcher) suggestWeakest() {
	n := s.queue[0]
	s.enter(n)
	s.tuner.tune(n.m, 0)
	s.suggest(s.tuner.worstStep(), n.rival)
}

func (s *Searcher) suggest(step []float64, rival int) {
	if s.query.Suggest != nil {
		s.upper = min(s.upper, orInf(s.query.Suggest(step, rival)))
	}
}
