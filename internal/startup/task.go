package startup

import "unsafe"

// A task is a package's initialisers, laid out as initTask in the runtime's proc.go.
type task struct {
	state uint32
	count uint32 // of the code addresses that follow
}

const pending, done = 0, 2

// claim marks the task as done, so that the runtime passes over it. It reports whether it came in time.
func (t *task) claim() bool {
	if t.state != pending {
		return false
	}
	t.state = done
	return true
}

// run reads past the struct, into the runtime's record.
//
//go:nocheckptr
func (t *task) run() {
	for i := range uintptr(t.count) {
		// A func value points to the address of its code.
		closure := unsafe.Add(unsafe.Pointer(t), unsafe.Sizeof(*t)+i*unsafe.Sizeof(i))
		(*(*func())(unsafe.Pointer(&closure)))()
	}
}
