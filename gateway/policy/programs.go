package policy

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// UnknownProgram stands in shell.programs for a name that is computed as the
// command runs, and for a command line that does not parse.
const UnknownProgram = "?"

// A launcher is a program that runs the command that follows its own options.
type launcher struct {
	valueOptions string // the options that take the next word
	operands     int    // the words between the options and the command
}

var launchers = map[string]launcher{
	"env":     {valueOptions: "-u -C --unset --chdir"},
	"sudo":    {valueOptions: "-u -g -C -D -h -p -R -r -T -t -U --user --group --chdir --host --prompt"},
	"doas":    {valueOptions: "-u -C"},
	"xargs":   {valueOptions: "-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars"},
	"timeout": {valueOptions: "-k -s --kill-after --signal", operands: 1},
	"nice":    {valueOptions: "-n --adjustment"},
	"ionice":  {valueOptions: "-c -n --class --classdata"},
	"stdbuf":  {valueOptions: "-i -o -e"},
	"time":    {valueOptions: "-f -o --format --output"},
	"exec":    {valueOptions: "-a"},
	"strace":  {valueOptions: "-e -o -p -s"},
	"flock":   {valueOptions: "-w -E --timeout", operands: 1},
	"chroot":  {operands: 1},
	"taskset": {operands: 1},
	"nohup":   {}, "setsid": {}, "command": {}, "builtin": {}, "busybox": {}, "unshare": {},
}

var shells = []string{"sh", "bash", "dash", "zsh", "ksh", "ash", "su"}

// Programs returns the programs that a command line names, without their folders, each once and
// in order. It looks through pipes, substitutions, launchers such as env and xargs, and sh -c.
func Programs(command string) []string {
	found := programs{seen: map[string]bool{}}
	found.script(command, 0)
	return found.names
}

type programs struct {
	names []string
	seen  map[string]bool
}

func (p *programs) add(name string) {
	if !p.seen[name] {
		p.seen[name] = true
		p.names = append(p.names, name)
	}
}

func (p *programs) script(source string, depth int) {
	// The parser recurses, so these bound its stack.
	const deepest, longest, mostBrackets = 8, 256 << 10, 20_000
	if depth > deepest || len(source) > longest ||
		strings.Count(source, "(")+strings.Count(source, "{") > mostBrackets {
		p.add(UnknownProgram)
		return
	}
	// The shell runs the lines before a mistake, so those count too.
	for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(source)) {
		if err != nil {
			p.add(UnknownProgram)
			return
		}
		syntax.Walk(statement, func(node syntax.Node) bool {
			if call, ok := node.(*syntax.CallExpr); ok {
				words := make([]string, len(call.Args))
				for i, word := range call.Args {
					words[i] = literal(word.Parts, false)
				}
				p.call(words, depth)
			}
			return true
		})
	}
}

func (p *programs) call(words []string, depth int) {
	for len(words) > 0 {
		name := path.Base(words[0])
		args := words[1:]
		if strings.Contains(name, computed) || name != "[" && strings.ContainsAny(name, "*?[{") {
			p.add(UnknownProgram)
			return
		}
		p.add(name)
		words = nil
		wrapper, launches := launchers[name]
		switch {
		case name == "command" && len(args) > 0 && strings.EqualFold(args[0], "-v"):
		case launches:
			words = wrapper.command(args)
		case name == "eval", name == "watch":
			p.nested(strings.Join(launcher{valueOptions: "-n"}.command(args), " "), depth)
		case name == "trap" && len(args) > 1:
			p.nested(args[0], depth)
		case name == "find":
			p.find(args, depth)
		case slices.Contains(shells, name):
			p.shell(args, depth)
		}
	}
}

func (p *programs) find(args []string, depth int) {
	for i := 0; i < len(args); i++ {
		if slices.Contains([]string{"-exec", "-execdir", "-ok", "-okdir"}, args[i]) {
			start := i + 1
			for i < len(args) && args[i] != ";" && args[i] != "+" {
				i++
			}
			p.nested(quoted(args[start:i]), depth)
		}
	}
}

// shell reads the script after -c. A shell that has no script runs its input, which could be anything.
func (p *programs) shell(args []string, depth int) {
	options := launcher{valueOptions: "-o -O"}
	dashC := slices.IndexFunc(args, func(arg string) bool {
		return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.Contains(arg, "c")
	})
	switch rest := options.command(args[dashC+1:]); {
	case dashC >= 0 && dashC+1 < len(args) && !strings.HasPrefix(args[dashC+1], "-"):
		p.nested(args[dashC+1], depth)
	case len(rest) == 0 || slices.Contains(args, "-s"):
		p.add(UnknownProgram)
	case dashC >= 0:
		p.nested(rest[0], depth)
	}
}

func (p *programs) nested(source string, depth int) {
	if strings.Contains(source, computed) {
		p.add(UnknownProgram)
	}
	p.script(strings.ReplaceAll(source, computed, "$_"), depth+1)
}

func quoted(words []string) string {
	var line strings.Builder
	for _, word := range words {
		line.WriteString(" '" + strings.ReplaceAll(word, "'", `'\''`) + "'")
	}
	return line.String()
}

// command returns the words after the launcher's own options, assignments and operands.
func (l launcher) command(args []string) []string {
	operands := l.operands
	valued := strings.Fields(l.valueOptions)
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case slices.Contains(valued, arg):
			i++
		case strings.HasPrefix(arg, "-S"), strings.HasPrefix(arg, "--split-string"), arg == "-c" && l.operands > 0:
			return []string{computed} // the command is inside one word
		case strings.HasPrefix(arg, "-"), isAssignment(arg):
		case operands > 0:
			operands--
		default:
			return args[i:]
		}
	}
	return nil
}

func isAssignment(word string) bool {
	name, _, found := strings.Cut(word, "=")
	return found && !strings.Contains(name, " ")
}

// computed marks the part of a word that is known only as the command runs.
const computed = "\x00"

// literal returns a word as the shell would see it once its quotes are removed.
func literal(parts []syntax.WordPart, inQuotes bool) string {
	var word strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			for i := 0; i < len(part.Value); i++ {
				isEscape := part.Value[i] == '\\' && i+1 < len(part.Value)
				if isEscape && (!inQuotes || strings.IndexByte("\"\\$`", part.Value[i+1]) >= 0) {
					i++
				}
				word.WriteByte(part.Value[i])
			}
		case *syntax.SglQuoted:
			if part.Dollar && strings.Contains(part.Value, `\`) {
				word.WriteString(computed)
			} else {
				word.WriteString(part.Value)
			}
		case *syntax.DblQuoted:
			word.WriteString(literal(part.Parts, true))
		default:
			// Unquoted, a value may split into words, and so supply the name even before a slash.
			word.WriteString(computed)
			if !inQuotes {
				return word.String()
			}
		}
	}
	return word.String()
}
