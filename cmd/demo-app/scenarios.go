package main

import "time"

// scenario starts goroutines that last as long as the process.
type scenario struct {
	name, about string
	start       func()
}

var defaults = []string{"healthy", "never-yielded", "contention", "leak"}

var scenarios = []scenario{
	{"service", "A shop's HTTP API on loopback, with its own customers", startService},

	{"never-yielded", "An index is rebuilt in one go, for seconds at a time", func() { go rebuildIndex() }},
	{"never-yielded-fixed", "The same work in slices, with a pause after each", func() { go rebuildIndexInSlices() }},
	{"long-polls", "Each thumbnail takes 150 ms of one goroutine's time", func() { go renderThumbnails() }},
	{"long-polls-fixed", "The same work in tiles, yielding after each", func() { go renderThumbnailTiles() }},
	{"self-wakes", "A consumer waits for its queue by yielding in a loop", startSpinningConsumer},
	{"self-wakes-fixed", "The consumer waits on a channel", startWaitingConsumer},
	{"hot-polling", "The consumer looks at its queue between tiny sleeps", startPollingConsumer},
	{"hot-polling-fixed", "The consumer waits on a channel", startWaitingConsumer},
	{"lost-waker", "A mailer reads a channel that was never made", func() { startMailer(false) }},
	{"lost-waker-fixed", "The channel is made", func() { startMailer(true) }},
	{"blocking-call", "A write to a pipe that nobody reads", func() { startLogShipper(false) }},
	{"blocking-call-fixed", "The write has a deadline", func() { startLogShipper(true) }},
	{"starved", "The service, beside 20 CPU-bound goroutines for each processor", func() { startBatch(20) }},
	{"starved-fixed", "The batch is kept to half of the processors", func() { startBatch(0.5) }},
	{"leak", "Senders whose reader has timed out", func() { go quotePrices(0) }},
	{"leak-fixed", "The channel has room for the answer", func() { go quotePrices(1) }},
	{"pile-up", "A goroutine for each search, in front of a slow database", func() { startSearches(10 * time.Minute) }},
	{"pile-up-fixed", "Searches give up after half a second", func() { startSearches(time.Second / 2) }},
	{"contention", "Prices are downloaded with the write lock held", func() { startPriceList((*priceList).reloadUnderLock) }},
	{"contention-fixed", "They are downloaded first", func() { startPriceList((*priceList).reloadThenLock) }},
	{"deadlock", "Two transfers lock two accounts in opposite orders", func() { startTransfers(false) }},
	{"deadlock-fixed", "They lock in one order", func() { startTransfers(true) }},
	{"gc-assist", "Exports allocate a large page each, beside a large heap", func() { startExports(exportWithNewPages) }},
	{"gc-assist-fixed", "They use one page again", func() { startExports(exportWithOnePage) }},

	{"blocking-worker", "Four polled tasks each sleep 1 s inside a poll, on one worker", startBlockingWorker},
	{"blocking-worker-fixed", "They wait on the executor's timer", startTimedWorker},
	{"self-waker", "A delay that wakes itself until its deadline", startSelfWaker},
	{"greedy-stream", "A polled task drains an endless stream in one poll, beside a heartbeat", func() { startStream(false) }},
	{"budgeted-stream", "The same, with a budget of 128 operations a poll", func() { startStream(true) }},
	{"pool-backlog", "Jobs arrive faster than a limited errgroup finishes them", func() { go acceptUploads(2) }},
	{"pool-backlog-fixed", "The same jobs with enough workers", func() { go acceptUploads(16) }},
	{"healthy", "The service with named routes and a pool", startHealthy},
	{"traced", "The service with OpenTelemetry spans, exported as the OTEL_* variables say", startTraced},
}
