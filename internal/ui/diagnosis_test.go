package ui_test

import "testing"

func TestWarningsScreen(t *testing.T) {
	screen, subject := attach(t, 120, 40, "spin")
	screen.press("w")
	screen.await(`^never-yielded +main\.spin +yielding\.go:\d+ +active for`, `^seen +busy for`, `^fix +Make the loop`, `^Stack\n(.*\n)?  main\.spin  yielding`, `›  *\d+ +for !mended`)
	subject.Ask("mend")
	screen.await(`^never-yielded .* cleared \S+ ago`)
	screen.press("Enter")
	screen.await(`No warnings\. 1 cleared`, `Warnings › main\.spin`, `main\.spin .*select \{\}`)
}

func TestWaitsScreen(t *testing.T) {
	screen, _ := attach(t, 140, 40, "write-lock")
	screen.press("r", "/", "wait:read", "Enter")
	screen.await(`WAIT +LOCATION +FUNCTION +WAITERS▼ +LONGEST +WAITS +WAITED +P50 +P99 +WOKEN-BY`, `^RWMutex read +faults\.go:\d+ +main\.readCache .*\dms main\.refreshCache`)
	screen.press("Enter")
	screen.await(`^Who ends the waits\n +\d+× main\.refreshCache  faults\.go:\d+  kept them waiting \S+ ›`, `^Wait times\n.*p99`)
	screen.press("Enter")
	screen.await(`› Waiters`, `main\.readCache .*RWMutex read`)
}

func TestSpawnTree(t *testing.T) {
	screen, subject := attach(t, 120, 30)
	screen.await(`main\.main`)
	subject.Ask("start churn")
	screen.press("s")
	screen.await(`^main\.main .*\(not seen\)\n└ main\.churn +goroutine +1 +1 loads\.go:\d+\n  └ main\.finishAtOnce `)
}

func TestWakersLeadOn(t *testing.T) {
	screen, _ := attach(t, 120, 60, "relay")
	screen.await(`main\.pong`)
	screen.press("t", "/", "pong", "Enter", "Enter")
	screen.await(`^Woken by\n +\d+× main\.pingSlowly  loads\.go:\d+ ›`, `^Wakes\n +\d+× main\.pingSlowly`)
	screen.moveTo(`× main\.pingSlowly`)
	screen.press("Enter")
	screen.await(`Task \d+ › Task \d+`, `^goroutine +main\.pingSlowly`)
}

func TestWhatRanInstead(t *testing.T) {
	screen, _ := attach(t, 140, 60, "spin=6", "cooperative")
	screen.await(`main\.yieldBetweenChunks`)
	screen.press("t", "/", "name:Chunks", "Enter", "Enter")
	screen.await(`waited \S+ for a processor; (! )?main\.spin ran instead  yielding\.go:\d+ ›`)
}

func TestRuntimeScreen(t *testing.T) {
	screen, _ := attach(t, 100, 50, "gc", "ticking")
	screen.press("m")
	screen.await(`P0 +\d+% +\d+% +[▁-█]`, `run queue +\d`, `delay p50 +\d`, `delay p99 +\d`, `delay max +\d`, `active threads +[1-9]`,
		`parks/s`, `migrations/s`, `idle +[1-9]`, `spawns/s`, `cycles/s +[1-9]`, `paused +\S+%`, `assists +\S+%`, `heap +[\d.]+ .iB`)
}
