package main

import "time"

type mailer struct{ outbox chan string }

// startMailer forgets to make the channel unless it is mended.
func startMailer(mended bool) {
	m := new(mailer)
	if mended {
		m.outbox = make(chan string, 16)
		go m.queueReceipts()
	}
	go m.deliver()
}

func (m *mailer) deliver() {
	for range m.outbox {
		compute(50 * time.Microsecond)
	}
}

func (m *mailer) queueReceipts() {
	for range time.Tick(orderGap) {
		m.outbox <- "receipt"
	}
}
