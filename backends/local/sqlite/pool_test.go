package sqlite

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestConnectionsAreBoundedAtWorkAndOneAtRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, newPath(t), nil)
		var readers sync.WaitGroup
		for range 3 * maxConnections {
			readers.Go(func() {
				if err := s.read(t.Context(), func(*txn) error { time.Sleep(time.Millisecond); return nil }); err != nil {
					t.Error(err)
				}
			})
		}
		readers.Wait()
		if got := s.db.Stats().OpenConnections; got != maxConnections {
			t.Errorf("%d connections after work", got)
		}
		time.Sleep(2 * poolRest)
		if got := s.db.Stats().OpenConnections; got != 1 {
			t.Errorf("%d connections at rest", got)
		}
	})
}
