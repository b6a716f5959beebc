package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/joho/godotenv"

	"openbot/gateway/coworkers/tenant"
)

// LoadEnvironment adds the file's variables to those that are not set. An empty variable counts as unset.
func LoadEnvironment(file string) error {
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); value == "" {
			_ = os.Unsetenv(name)
		}
	}
	if info, err := os.Stat(file); errors.Is(err, os.ErrNotExist) || (err == nil && info.IsDir()) {
		return nil
	}
	saved, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	variables, err := parseEnvironment(tenant.Decode(saved))
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	for name, value := range variables {
		if _, set := os.LookupEnv(name); !set && value != "" {
			if err := os.Setenv(name, value); err != nil {
				return fmt.Errorf("%s in %s: %w", name, file, err)
			}
		}
	}
	return nil
}

// dollar stands in for $, to see which references the library replaced.
const dollar = "\ue000"

var variableReference = regexp.MustCompile(dollar + `\{?([A-Z0-9_]+)\}?`)

// parseEnvironment refuses a reference to a variable that is not set, which the library would cut out of a password
// unseen.
func parseEnvironment(text string) (map[string]string, error) {
	variables, err := godotenv.Unmarshal(text)
	if err != nil {
		// The library's message goes on to quote the rest of the file, secrets and all.
		problem, _, _ := strings.Cut(err.Error(), " near ")
		problem, _, _ = strings.Cut(problem, " value ")
		return nil, fmt.Errorf("it is not a list of NAME=value lines: %s", problem)
	}
	if _, nameless := variables[""]; nameless {
		return nil, errors.New("it has a line that is not NAME=value")
	}
	written, err := godotenv.Unmarshal(strings.NewReplacer(`\$`, `\$`, "$", dollar).Replace(text))
	for name, value := range written {
		if variables[name] == strings.ReplaceAll(value, dollar, "$") {
			continue
		}
		variables[name] = strings.ReplaceAll(variableReference.ReplaceAllStringFunc(value, func(found string) string {
			other := strings.Trim(found, dollar+"{}")
			meant := cmp.Or(os.Getenv(other), written[other])
			if meant == "" || strings.Contains(meant, dollar) {
				err = fmt.Errorf("the value of %s has a $ before a name that has no plain value; "+
					"if the $ is meant as it is, put the value in single quotes", name)
			}
			return meant
		}), dollar, "$")
	}
	return variables, err
}

var fromVariable = regexp.MustCompile(`^--[\w-]+:? (.*) \(from envar (\w+)=.*\)$`)

// NameVariable rewords the parser's complaint about a flag as one about the variable that set it.
func NameVariable(err error) error {
	if parts := fromVariable.FindStringSubmatch(err.Error()); parts != nil {
		return fmt.Errorf("%s: %s", parts[2], parts[1])
	}
	return err
}

// variablesFrom returns the variables whose names begin with prefix, by the rest of their names.
func variablesFrom(prefix string) map[string]string {
	found := map[string]string{}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			found[rest] = value
		}
	}
	return found
}
