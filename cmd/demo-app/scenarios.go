package main

// scenario starts goroutines that last as long as the process.
type scenario struct {
	name, about string
	start       func()
}

var defaults = []string{"service", "never-yielded"}

var scenarios = []scenario{
	{"service", "A shop's HTTP API on loopback, with its own customers", startService},

	{"never-yielded", "An index is rebuilt in one go, for seconds at a time", func() { go rebuildIndex() }},
	{"never-yielded-fixed", "The same work in slices, with a pause after each", func() { go rebuildIndexInSlices() }},
	{"long-polls", "Each thumbnail takes 150 ms of one goroutine's time", func() { go renderThumbnails() }},
	{"long-polls-fixed", "The same work in tiles, yielding after each", func() { go renderThumbnailTiles() }},
	{"self-wakes", "A consumer waits for its queue by yielding in a loop", startSpinningConsumer},
	{"self-wakes-fixed", "The consumer waits on a channel", startWaitingConsumer},
}
