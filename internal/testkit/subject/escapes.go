package main

func init() {
	scenarios["escapes"] = func(int) { go spinIn(map[string]int{}) }
}

// spinIn has brackets in its name, and tview tags and a terminal escape in its file's.
//
//go:noinline
//line /src/[red][31m[yellow::b]x.go:1
func spinIn[K comparable, V any](map[K]V) {
	for !mended.Load() {
		operations.Add(1)
	}
}
