package warn

func pileUp(p *pass) {
	for g := range p.groups() {
		if change, ok := growth(p, g, p.config.Thresholds.PileUp); ok && !hardlyExit(change) && !someNeverExit(p, g, change) {
			p.raise(g, growthWarning(p, g, change, "tasks are started faster than they finish"))
		}
	}
}
