package markdown

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/lexers"
)

const (
	// Chroma's patterns backtrack, so longer lines stay plain.
	maxColouredLine = 1000
	maxStepsPerByte = 20

	rootState = "root"
	// resumeMark starts code that goes on from an earlier state. No code holds it, since none holds a control character.
	resumeMark = "\x00\n"
)

// Keys wait while a pattern runs, and Chroma's own limit is two seconds.
func init() { chroma.MatchTimeout = 250 * time.Millisecond }

// A lexer is one of Chroma's that can go on where it stopped, which Chroma itself has no call for.
type lexer struct {
	chroma  chroma.Lexer
	stack   []string           // to resume from
	running *chroma.LexerState // to read the stack from afterwards
	steps   int                // left before the lexer counts as stuck
}

// newLexer returns nil for an unknown language.
func newLexer(language string) *lexer {
	found := lexers.Get(language)
	if found == nil {
		return nil
	}
	// These hand code to any lexer that the code names, out of reach of the step limit.
	switch strings.ToLower(found.Config().Name) {
	case "markdown", "mdx", "markless", "gemtext", "restructuredtext", "org mode", "arturo", "http":
		return nil
	case "postgresql sql dialect", "materialize sql dialect", "cassandra cql":
		found = lexers.Get("sql")
	case "svelte":
		found = lexers.Get("html")
	}
	l := &lexer{chroma: found}
	original, ok := found.(*chroma.RegexLexer)
	if !ok {
		return l
	}
	rules, err := original.Rules()
	if err != nil {
		return nil
	}
	rules = rules.Clone()
	rules[rootState] = slices.Insert(rules[rootState], 0, chroma.Rule{Pattern: resumeMark, Mutator: chroma.MutatorFunc(l.resume)})
	for _, state := range rules {
		for i, rule := range state {
			state[i].Mutator = l.counted(rule.Mutator)
		}
	}
	resumable, err := chroma.NewLexer(original.Config(), func() chroma.Rules { return rules })
	if err != nil {
		return nil
	}
	l.chroma = resumable.SetRegistry(lexers.GlobalLexerRegistry)
	return l
}

func (l *lexer) resume(state *chroma.LexerState) error {
	state.Stack = slices.Clone(l.stack)
	return nil
}

// counted adds the step limit to a rule. Some of Chroma's lexers take a thousand steps a byte on input that they do not expect.
func (l *lexer) counted(mutator chroma.Mutator) chroma.Mutator {
	if _, ok := mutator.(chroma.LexerMutator); ok { // Chroma replaces these when it compiles the rules.
		return mutator
	}
	return chroma.MutatorFunc(func(state *chroma.LexerState) error {
		l.running = cmp.Or(l.running, state) // Later ones are nested.
		if l.steps--; l.steps < 0 {
			return errors.New("the lexer is stuck")
		}
		if mutator == nil {
			return nil
		}
		return mutator.Mutate(state)
	})
}

// tokenise returns no tokens if the lexer fails, which Chroma's iterators report by panicking.
func (l *lexer) tokenise(code string, stack []string) (tokens []chroma.Token, after []string) {
	defer func() {
		if recover() != nil {
			tokens, after = nil, nil
		}
	}()
	if len(stack) > 0 && !slices.Equal(stack, []string{rootState}) {
		code = resumeMark + code
	}
	l.stack, l.running, l.steps = stack, nil, maxStepsPerByte*len(code)
	iterator, err := l.chroma.Tokenise(code, chroma.WithEnsureLF(false))
	if err != nil {
		return nil, nil
	}
	tokens = slices.Collect(iterator)
	if l.running != nil {
		after = l.running.Stack
	}
	return tokens, after
}

// lexerFor reads the language from an info string such as "go", "js title=a.js" or "python:main.py".
func (r *Renderer) lexerFor(info string) *lexer {
	const maxName = 32
	if end := strings.IndexAny(info, " \t,:{"); end >= 0 {
		info = info[:end]
	}
	if info == "" || len(info) > maxName {
		return nil
	}
	l, ok := r.lexers[info]
	if !ok {
		l = newLexer(info)
		r.lexers[strings.Clone(info)] = l
	}
	return l
}

// colour returns each line of the code with its colours, and the lexer's state after them.
func (r *Renderer) colour(code, info string, state []string) (cells []styled, after []string) {
	lines := strings.Split(code, "\n")
	for i, line := range lines {
		lines[i] = visible(line)
	}
	code = strings.Join(lines, "\n") + "\n"
	var tokens []chroma.Token
	if l := r.lexerFor(info); l != nil && !slices.ContainsFunc(lines, func(s string) bool { return len(s) > maxColouredLine }) {
		tokens, state = l.tokenise(code, state)
	}
	var b styledBuilder
	var ink pen
	for _, token := range tokens {
		// Spaces look the same in any pen, so they keep the current one.
		if !isBlank(token.Value) {
			ink = r.style.token(token.Type)
		}
		for text := range strings.Lines(token.Value) {
			text, ended := strings.CutSuffix(text, "\n")
			if b.add(ink, text); ended {
				cells, b, ink = append(cells, b.styled()), styledBuilder{}, r.style.token(token.Type)
			}
		}
	}
	// Without tokens, or with tokens that do not add up to the code, it is shown plain.
	if !slices.EqualFunc(cells, lines, func(cell styled, line string) bool { return cell.text == line }) {
		cells = nil
		for _, line := range lines {
			cells = append(cells, styledWith("", line))
		}
	}
	return cells, state
}
