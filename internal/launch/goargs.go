package launch

import (
	"os"
	"slices"
	"strings"
)

// valued lists the flags of `go build` and `go test` that take a value.
var valued = strings.Fields(`C asmflags buildmode compiler covermode coverpkg gccgoflags gcflags installsuffix ldflags mod modfile
	o overlay p pgo pkgdir tags toolexec
	bench benchtime blockprofile blockprofilerate count coverprofile cpu cpuprofile exec fuzz fuzzminimizetime fuzztime list
	memprofile memprofilerate mutexprofile mutexprofilefraction outputdir parallel run shuffle skip timeout trace vet`)

// TakesValue reports whether the go command takes the argument after arg as its value.
func TakesValue(arg string) bool {
	return strings.HasPrefix(arg, "-") && slices.Contains(valued, strings.TrimPrefix(strings.TrimLeft(arg, "-"), "test."))
}

// goFlags are flags of the go command, each as one argument.
type goFlags []string

// splitGoArgs sorts arguments into flags and packages, up to any -args.
func splitGoArgs(args []string) (flags goFlags, packages, rest []string) {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "-args" || arg == "--args":
			return flags, packages, args[i:]
		case TakesValue(arg) && i+1 < len(args):
			i++
			flags = append(flags, arg+"="+args[i])
		case strings.HasPrefix(arg, "-"):
			flags = append(flags, arg)
		default:
			packages = append(packages, arg)
		}
	}
	return flags, packages, nil
}

func flagName(flag string) string {
	name, _, _ := strings.Cut(strings.TrimLeft(flag, "-"), "=")
	return name
}

// only returns the flags with the given names.
func (f goFlags) only(names ...string) goFlags {
	return slices.DeleteFunc(slices.Clone(f), func(flag string) bool { return !slices.Contains(names, flagName(flag)) })
}

// value returns the one that the go command would use, from here or from GOFLAGS.
func (f goFlags) value(name string) (value string) {
	for _, flag := range append(goFlags(strings.Fields(os.Getenv("GOFLAGS"))), f...).only(name) {
		_, value, _ = strings.Cut(flag, "=")
	}
	return value
}
