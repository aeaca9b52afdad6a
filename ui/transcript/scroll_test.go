package transcript

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"alcove/agent"
	"alcove/ui/keys"
)

func TestTheViewStaysPutWhileAReplyStreams(t *testing.T) {
	m := open(50, 10)
	first, second := numbered("- first %d\n", 100), numbered("- second %d\n", 100)
	m.Apply(words(first))
	shows(t, m, "first 99")
	m.Do(keys.PageUp)
	m.Do(keys.PageUp)
	shows(t, m, "more below")
	before := screen(m)
	for line := range strings.Lines(second) {
		if m.Apply(words(line)); screen(m) != before {
			t.Fatalf("the view moved to:\n%s", screen(m))
		}
	}
	m.Apply(agent.Stored{Event: answer("a", first+second)})
	m.Prepend(chat(0, 10), false)
	if screen(m) != before || m.Following() {
		t.Fatalf("storing the reply or loading a page moved the view to:\n%s", screen(m))
	}
	m.Scroll(1000)
	m.Apply(words("Onward"))
	shows(t, m, "Onward")
	hides(t, m, "more below")
}

func TestScrollingMovesOneLineAtATime(t *testing.T) {
	events := append(chat(0, 6), answer("long", numbered("Paragraph %d\n\n", 20)), reply("c", call("c", "find", `{}`)))
	whole := strings.Split(screen(open(60, 200, events...)), "\n")
	m := open(60, 5, events...)
	check := func(top int) {
		if got := rows(m)[:4]; !slices.Equal(got, whole[top:top+4]) {
			t.Fatalf("at line %d the view is %q, want %q", top, got, whole[top:top+4])
		}
	}
	for top := len(whole) - 6; top >= 0; top-- {
		m.Do(keys.Up)
		check(top)
	}
	for top := 1; !m.Following(); top++ {
		m.Do(keys.Down)
		check(top)
	}
	check(len(whole) - 5)
}

func TestResizingKeepsTheSameWordsAtTheTop(t *testing.T) {
	m := open(80, 8, answer("a", numbered("word%d ", 2000)))
	m.Scroll(-100)
	before := screen(m)
	first := strings.Fields(before)[0]
	for _, width := range []int{30, 150, 0, 47} {
		if m.Resize(width, 8); width > 0 && !slices.Contains(strings.Fields(rows(m)[0]), first) {
			t.Fatalf("at width %d the top line lacks %s:\n%s", width, first, screen(m))
		}
	}
	if m.Resize(80, 8); screen(m) != before {
		t.Errorf("back at the first width:\n%s\nwant:\n%s", screen(m), before)
	}
}

// pager feeds a transcript pages of a chat for as long as it wants them, and returns how many messages are left.
func pager(m *Model, left int) func() int {
	next := func() {
		m.Prepend(chat(left-50, left), left > 50)
		left -= 50
	}
	next()
	return func() int {
		for m.WantsOlder() {
			next()
		}
		return left
	}
}

func TestOlderPagesAreWantedOnlyNearTheTop(t *testing.T) {
	m := open(60, 10)
	load := pager(m, 200)
	if left := load(); left != 150 {
		t.Fatalf("opening left %d messages, want 150", left)
	}
	m.Scroll(-1000)
	if left := load(); left != 100 {
		t.Fatalf("scrolling left %d messages, want 100", left)
	}
	shows(t, m, "Question 150?")
	m.Do(keys.Top)
	load()
	shows(t, m, "Question 0?")
}

func TestRevealLoadsPagesUpToItsEvent(t *testing.T) {
	m := open(0, 0)
	m.Prepend(nil, true)
	m.Reveal("e121")
	if left := pager(m, 300)(); left != 100 {
		t.Errorf("left %d messages, want 100", left)
	}
	m.Resize(60, 10)
	m.SetFocused(true)
	shows(t, m, "▌ Answer 121")
	if e, _ := m.Selected(); e.ID != "e121" {
		t.Errorf("selected %q", e.ID)
	}
}

func TestOnlyWhatIsNearTheViewIsDrawnOrKept(t *testing.T) {
	m := open(60, 10, chat(0, 2000)...)
	m.Apply(words("A delta"))
	if m.WantsOlder(); len(m.documents)+len(m.wrapped) > 0 {
		t.Fatal("something was drawn before the first frame")
	}
	if m.Lines(); len(m.documents) > 3 {
		t.Fatalf("one frame drew %d replies", len(m.documents))
	}
	for range 300 {
		m.Do(keys.PageUp)
		if m.Lines(); len(m.documents) > 2*maxDocuments || len(m.wrapped) > maxWrapped {
			t.Fatalf("%d replies and %d texts are cached", len(m.documents), len(m.wrapped))
		}
	}
}

func TestATickRedrawsOnlyASpinner(t *testing.T) {
	m := open(60, 10, chat(0, 2)...)
	before := m.Lines()
	if m.Tick(time.Unix(1, 0)); &m.Lines()[0] != &before[0] {
		t.Error("a still frame was drawn again")
	}
	m.Apply(agent.Asking{})
	waiting := screen(m)
	if m.Tick(time.Unix(1, 0).Add(pulseStep)); screen(m) == waiting {
		t.Error("the spinner stood still")
	}
}

func TestTheSelectionVisitsEveryMessageInView(t *testing.T) {
	events := chat(0, 12)
	events[5] = answer("e5", "Answer 5\n\n"+numbered("Paragraph %d\n\n", 20))
	m := open(60, 9, events...)
	hides(t, m, "▌")
	m.SetFocused(true)
	check := func(i int) {
		t.Helper()
		if e, _ := m.Selected(); e.ID != events[i].ID {
			t.Fatalf("selected %q, want %q", e.ID, events[i].ID)
		}
		shows(t, m, fmt.Sprint("▌ ", []string{"Question", "Answer"}[i%2], " ", i))
	}
	for i := 11; i >= 0; i-- {
		check(i)
		m.Do(keys.Previous)
	}
	for i := range 12 {
		check(i)
		m.Do(keys.Next)
	}
	if !m.Following() {
		t.Error("not following after the last message")
	}
}

func TestAReplyIsWrittenIntoTextThatStandsStill(t *testing.T) {
	m := open(50, 30, chat(0, 40)...)
	m.Lines()
	m.MakeRoom()
	m.Apply(agent.Stored{Event: said("question", "Why is that?")})
	asked := func() int {
		return slices.IndexFunc(rows(m), func(row string) bool { return strings.Contains(row, "Why is that?") })
	}
	at := asked()
	if at < 5 || at >= 15 {
		t.Fatalf("the message is in row %d of:\n%s", at, screen(m))
	}
	for line := range strings.Lines(numbered("- first %d\n", 12)) {
		m.Apply(words(line))
		if m.Scroll(1); asked() != at || !m.Following() {
			t.Fatalf("the view moved to:\n%s", screen(m))
		}
	}
	if m.Scroll(-2); asked() != at+2 {
		t.Errorf("two lines up gave:\n%s", screen(m))
	}
	m.Apply(words(numbered("- second %d\n", 50)))
	if last := rows(m)[29]; !strings.Contains(last, "second 49") {
		t.Errorf("a long reply ends with %q", last)
	}
}

func TestRoomIsNeverMadeAtTheCostOfNewText(t *testing.T) {
	for lines := 1; lines < 30; lines++ {
		for _, exchange := range [][2]string{{"line 0", numbered("- line %d\n", lines)}, {numbered("line %d\n", min(lines, 12)), "Yes."}} {
			m := open(50, 18, chat(0, 40)...)
			m.Lines()
			m.MakeRoom()
			m.Apply(agent.Stored{Event: said("question", "Start. "+exchange[0])})
			m.Apply(words(exchange[1]))
			if view := rows(m); view[len(view)-1] == "" && !strings.Contains(screen(m), "Start.") {
				t.Fatalf("the message is out of view above blank rows:\n%s", screen(m))
			}
		}
	}
}
