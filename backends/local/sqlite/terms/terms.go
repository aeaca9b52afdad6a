// Package terms splits text of any language into words that can be compared.
package terms

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"alcove/agent"
)

const maxWordBytes = 64

// Fold returns a text in one case.
func Fold(text string) string { return strings.ToLower(strings.ToUpper(text)) }

// Words yields a text's words in lower case and without accents. They hold nothing that FTS5 would read as
// syntax or split again. Scripts that are written without spaces yield overlapping pairs of characters.
func Words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for field := range strings.FieldsFuncSeq(normalize(text), isSeparator) {
			for field != "" {
				first, _ := utf8.DecodeRuneInString(field)
				end := strings.IndexFunc(field, func(r rune) bool { return isUnspaced(r) != isUnspaced(first) })
				if end < 0 {
					end = len(field)
				}
				if isUnspaced(first) {
					if !yieldPairs([]rune(field[:end]), yield) {
						return
					}
				} else if !yield(base(agent.Prefix(field[:end], maxWordBytes))) {
					return
				}
				field = field[end:]
			}
		}
	}
}

// yieldPairs also yields single characters where one can be a word.
func yieldPairs(run []rune, yield func(string) bool) bool {
	for i, r := range run {
		if (len(run) == 1 || unicode.In(r, unicode.Han, unicode.Hangul)) && !yield(string(r)) {
			return false
		}
		if i > 0 && !yield(string(run[i-1:i+1])) {
			return false
		}
	}
	return true
}

func normalize(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(text)
	}
	bare := strings.Map(func(r rune) rune {
		if 0x300 <= r && r <= 0x36f || 0xfe00 <= r && r <= 0xfe0f { // accents and variation selectors
			return -1
		}
		return r
	}, norm.NFKD.String(text))
	return norm.NFC.String(Fold(bare))
}

func isSeparator(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsNumber(r) && (r < utf8.RuneSelf || !unicode.IsMark(r))
}

// isUnspaced includes Korean, whose particles join the word before them.
func isUnspaced(r rune) bool {
	return r >= 0xe00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}
