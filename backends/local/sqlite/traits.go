package sqlite

import (
	"math/bits"
	"slices"
	"strings"
	"unicode"

	"alcove/backends/local/sqlite/terms"
)

// traits are what ranking knows of a text: four bits for its size, and flags.
type traits int

const (
	asks       traits = 16 << iota // it holds a question
	endsAsking                     // and closes with it
	personal                       // it is in the first person
	specific                       // it holds a name, a number or a quotation
	timed                          // it says when
)

// postedTraits bounds the traits that go with a match. The full-text index has key*postedTraits plus those
// for row ids, so scoring words needs no look-up.
const postedTraits = 32

// size is the number of bits in the text's count of words.
func (t traits) size() int            { return int(t % asks) }
func (t traits) has(flag traits) bool { return t&flag != 0 }

const questionMarks = "?？؟"

// traitsOf takes the text's distinct words, and how many it has in all.
func traitsOf(text string, words []string, count int) traits {
	t := min(traits(bits.Len(uint(count))), asks-1)
	set := func(flag traits, on bool) {
		if on {
			t |= flag
		}
	}
	text = strings.TrimSpace(text)
	set(asks, strings.ContainsAny(text, questionMarks))
	set(endsAsking, strings.TrimRight(text, questionMarks) != text)
	set(personal, slices.ContainsFunc(words, terms.IsFirstPerson))
	set(specific, isSpecific(text))
	set(timed, slices.ContainsFunc(words, terms.IsTime))
	return t
}

// isSpecific takes a capitalised word for a name unless it opens a sentence.
func isSpecific(text string) bool {
	var last [3]rune
	for _, r := range text {
		midSentence := (unicode.IsLower(last[0]) || last[0] == ',') && last[1] == ' '
		if unicode.IsDigit(r) || r == '"' || r == '“' || midSentence && unicode.IsUpper(last[2]) && unicode.IsLower(r) {
			return true
		}
		last = [3]rune{last[1], last[2], r}
	}
	return false
}

const maxLabelBytes = 40

// labelOf returns the first word of what heads a text, such as the speaker in "Ana Silva: hello" or the subject
// in "Deadline: Friday".
func labelOf(text string) string {
	head, _, found := strings.Cut(text[:min(len(text), maxLabelBytes)], ": ")
	if words := slices.Collect(terms.Words(head)); found && len(words) > 0 && len(words) <= 2 {
		return words[0]
	}
	return ""
}

// loadTraits returns the entries of those keys that name an item, without their terms.
func loadTraits(tx *txn, keys []key) (map[key]entry, error) {
	list, err := encode(keys)
	if err != nil {
		return nil, err
	}
	entries := map[key]entry{}
	return entries, tx.each(func(row scanner) (bool, error) {
		var it item
		err := row.Scan(&it.key, &it.Traits, &it.Label)
		entries[it.key] = it.entry
		return true, err
	}, `SELECT key, traits, label FROM items WHERE key IN (SELECT value FROM json_each(?))`, list)
}
