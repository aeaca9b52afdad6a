package sqlite

import (
	"slices"

	"alcove/agent"
)

const withheldReason = "a guardrail blocked this exchange"

// A verdict is a reply that a guardrail blocked, or a retry that it let through. A guardrail checks the whole
// request, so a blocked exchange that was recalled or extracted would block later turns too.
type verdict struct {
	session, reply int64
	blocked        bool
}

// apply withholds the reply's exchange from recall and extraction, or gives it back.
func (v verdict) apply(tx *txn) error {
	exchange, err := v.exchange(tx)
	if err != nil {
		return err
	}
	for _, e := range exchange {
		switch {
		case v.blocked:
			err = tx.exec(`UPDATE events SET withheld = item, item = NULL, state = iif(state = 'extracted', state, 'nothing_found'), reason = ?
				WHERE seq = ? AND item IS NOT NULL`, withheldReason, e.seq)
		case e.value.Reply.Stop != agent.StopGuardrail:
			err = restore(tx, e)
		}
		if err != nil {
			return err
		}
	}
	return dropStaleWords(tx)
}

// exchange returns the events from the user's last message to the reply.
func (v verdict) exchange(tx *txn) (events []placed[agent.Event], err error) {
	err = tx.each(func(row scanner) (bool, error) {
		e, err := tx.scanEvent(row)
		events = append(events, e)
		return e.value.Role != agent.RoleUser || len(e.value.BlocksOf(agent.BlockResult)) > 0, err
	}, selectEvents+`WHERE e.session = ? AND e.seq <= ? ORDER BY e.seq DESC`, v.session, v.reply)
	slices.Reverse(events)
	return events, err
}

func restore(tx *txn, e placed[agent.Event]) error {
	keys, err := all(tx, scanValue[key], `UPDATE events SET item = withheld, withheld = NULL, reason = '',
		state = iif(origin IS NULL AND state != 'extracted', 'pending', state) WHERE seq = ? AND withheld IS NOT NULL RETURNING item`, e.seq)
	if err != nil || len(keys) == 0 {
		return err
	}
	return addItems(tx, []item{{keys[0], e.seq, newEntry(spoken(e.value), e.value.Time)}})
}
