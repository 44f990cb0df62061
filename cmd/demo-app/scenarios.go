package main

// scenario starts goroutines that last as long as the process.
type scenario struct {
	name, about string
	start       func()
}

var defaults = []string{"healthy", "never-yielded"}

var scenarios = []scenario{
	{"service", "A shop's HTTP API on loopback, with its own customers", startService},

	{"never-yielded", "An index is rebuilt in one go, for seconds at a time", func() { go rebuildIndex() }},
	{"never-yielded-fixed", "The same work in slices, with a pause after each", func() { go rebuildIndexInSlices() }},
	{"long-polls", "Each thumbnail takes 150 ms of one goroutine's time", func() { go renderThumbnails() }},
	{"long-polls-fixed", "The same work in tiles, yielding after each", func() { go renderThumbnailTiles() }},
	{"self-wakes", "A consumer waits for its queue by yielding in a loop", startSpinningConsumer},
	{"self-wakes-fixed", "The consumer waits on a channel", startWaitingConsumer},

	{"blocking-worker", "Four polled tasks each sleep 1 s inside a poll, on one worker", startBlockingWorker},
	{"blocking-worker-fixed", "They wait on the executor's timer", startTimedWorker},
	{"self-waker", "A delay that wakes itself until its deadline", startSelfWaker},
	{"greedy-stream", "A polled task drains an endless stream in one poll, beside a heartbeat", func() { startStream(false) }},
	{"budgeted-stream", "The same, with a budget of 128 operations a poll", func() { startStream(true) }},
	{"pool-backlog", "Jobs arrive faster than a limited errgroup finishes them", func() { go acceptUploads(2) }},
	{"pool-backlog-fixed", "The same jobs with enough workers", func() { go acceptUploads(16) }},
	{"healthy", "The service with named routes and a pool", startHealthy},
}
