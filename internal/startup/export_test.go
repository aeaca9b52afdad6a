package startup

// Counts is for the external tests. An import of package testing here would make this package start too late.
func Counts() (listed, linked, heldBack int) {
	for _, t := range append(unusedTasks, awsTasks...) {
		if listed++; t.count > 0 {
			linked++
		}
	}
	return listed, linked, len(held) + dropped
}
