// Package startup puts off the package initialisers of libraries that most runs never use. They would take 14 ms
// and 6 MiB. Go has no call for this, so the package works on the runtime's own records.
package startup

import "sync"

var (
	held    []*task // the AWS SDK's initialisers, in order
	dropped int     // counts the others
)

// Hold keeps the runtime from running the initialisers. Only package hold is early enough to call it.
func Hold() {
	for _, t := range awsTasks {
		if t.claim() {
			held = append(held, t)
		}
	}
	for _, t := range unusedTasks {
		if t.claim() {
			dropped++
		}
	}
}

var awsOnce sync.Once

// AWS must be called before a client of an AWS service is made.
func AWS() {
	awsOnce.Do(func() {
		for _, t := range held {
			t.run()
		}
	})
}
