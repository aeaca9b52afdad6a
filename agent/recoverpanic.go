package agent

import (
	"fmt"
	"path"
	"runtime"
	"strings"
)

// Contain makes an error of a panic. A turn and its helpers run on goroutines of their own, where a panic would
// end the process with the terminal still in raw mode, and with it every other turn of a server.
func Contain(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &Fault{What: fmt.Sprintf("alcove has a bug: %v, at %s", cause, panicSite()), Fix: "report it with this message; what was stored is safe"}
		}
	}()
	return work()
}

// panicSite names the innermost calls of the panic that its caller is recovering from.
func panicSite() string {
	const deferredCalls, named = 3, 3
	var callers [16]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(deferredCalls, callers[:])])
	var places []string
	for more := true; more && len(places) < named; {
		var frame runtime.Frame
		if frame, more = frames.Next(); !strings.HasPrefix(frame.Function, "runtime.") {
			places = append(places, fmt.Sprintf("%s:%d", path.Base(frame.File), frame.Line))
		}
	}
	return strings.Join(places, " < ")
}
