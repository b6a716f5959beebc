package policy

import (
	"path"
	"reflect"
	"regexp"
	"strings"
	"time"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

// The types of field.
const (
	Text   = "text"
	List   = "list"
	Flag   = "true or false"
	Number = "number"
	Time   = "time"
	Map    = "map"
)

var celTypes = map[string]*cel.Type{
	Text: cel.StringType, List: cel.ListType(cel.StringType), Flag: cel.BoolType,
	Number: cel.IntType, Time: cel.TimestampType, Map: cel.MapType(cel.StringType, cel.DynType),
}

// Field is something that a rule can ask about. CEL's environment, the editor, the checks on rules,
// what an audit row keeps, the replay and the table in docs/rules.md all follow from its entry in Fields.
type Field struct {
	Name    string
	Type    string
	Meaning string
	// Values are all that the field can hold, if they are few.
	Values []string

	// get returns a pointer to the fact, or the value of one that is derived from another.
	get func(*Facts) any
	// names is the kind of thing that the field identifies, if the deployment has a list of them.
	names nameKind
	// format is how its values are spelled, if there is only one way.
	format *format
	// redaction is how an audit row holds it. Nil keeps it whole.
	redaction *redaction
}

// Fields is the reference of every field. Each is always bound, and empty where it does not apply.
var Fields = fields[:]

var fieldNames, fieldIndex = func() (names []string, index map[string]int) {
	index = map[string]int{}
	for i, field := range Fields {
		names = append(names, field.Name)
		index[field.Name] = i
	}
	return names, index
}()

// fieldNamed returns the field with that name, or nil.
func fieldNamed(name string) *Field {
	if index, known := fieldIndex[name]; known {
		return &Fields[index]
	}
	return nil
}

// derived reports whether the field is worked out from another, and so cannot be set.
func (field *Field) derived() bool {
	return reflect.TypeOf(field.get(&Facts{})).Kind() != reflect.Pointer
}

// value returns the field as CEL sees it.
func (field *Field) value(f *Facts) ref.Val {
	switch fact := field.get(f).(type) {
	case *string:
		return types.String(*fact)
	case *[]string:
		return types.NewStringList(types.DefaultTypeAdapter, *fact)
	case *map[string]any:
		return types.NewStringInterfaceMap(types.DefaultTypeAdapter, *fact)
	case *time.Time:
		return types.Timestamp{Time: fact.UTC()}
	default:
		return types.DefaultTypeAdapter.NativeToValue(fact)
	}
}

// format is the one way in which a field's values are spelled. A rule that spells one otherwise never matches.
type format struct {
	fits func(value string) bool
	// description completes "it is …".
	description string
}

var (
	hasScheme = regexp.MustCompile(`^[a-z][a-z+-]*:(\D|$)`)
	portEnd   = regexp.MustCompile(`:\d+$`)
)

var (
	lowerCase     = &format{isLower, "in lower case"}
	upperCase     = &format{func(text string) bool { return text == strings.ToUpper(text) }, "in capitals"}
	urlPathFormat = &format{
		fits:        func(path string) bool { return path == "" || path[0] == '/' && !strings.ContainsAny(path, "*?") },
		description: "one path that begins with a slash, with no * or query. For a pattern, use matches()",
	}
	hostFormat = &format{
		fits: func(host string) bool {
			return host == canonicalHost(host, "") && domainName.MatchString(portEnd.ReplaceAllString(host, ""))
		},
		description: "a host in lower-case ASCII, with no scheme, path or *. For a whole site, use under()",
	}
	addressFormat = &format{
		fits: func(address string) bool {
			return hasScheme.MatchString(address) && PageAt(address).URL == address
		},
		description: "a whole address with its host in lower case, such as https://shop.example/cart",
	}
	pathFormat = &format{
		fits: func(name string) bool { return name == path.Clean(name) && !strings.Contains(name, "*") },
		description: "one path such as reports/march.csv, with no ./, * or slash at the end. " +
			"For a pattern, use matches()",
	}
	fileNameFormat = &format{
		fits:        func(name string) bool { return !strings.ContainsAny(name, "/*") },
		description: "one name, with no folder or *. For a pattern, use matches()",
	}
	extensionFormat = &format{
		fits: func(extension string) bool {
			return isLower(extension) && !strings.ContainsAny(extension, ".*/,")
		},
		description: "one extension in lower case, with no dot",
	}
	programFormat = &format{
		fits:        func(program string) bool { return !strings.ContainsAny(program, "/ ,") },
		description: "a list of programs' names, with no folders or arguments. For those, test command",
	}
)

func isLower(text string) bool { return text == strings.ToLower(text) }
