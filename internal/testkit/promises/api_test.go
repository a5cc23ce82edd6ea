package promises

import (
	"encoding/json"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"panetalk/harness/talk"
	"panetalk/internal/testkit/rig"
)

// promisedNames lists the Go names that stay. So do the fields of every type that they lead to.
var promisedNames = strings.Fields(`
	resolve.Phrase resolve.MaxPhrase resolve.Match resolve.Group resolve.Tie resolve.None resolve.Result.Explain
	place.Place.String

	hub.Open hub.Hub.Caller hub.Hub.Roster hub.Hub.Status hub.Hub.CheckRules
	hub.Caller.Address hub.Caller.Agent hub.Caller.Where hub.Caller.Join hub.Caller.Leave hub.Caller.Find
	hub.Caller.Send hub.Caller.Talk hub.Caller.Ask hub.Caller.Cancel hub.Caller.Trace hub.Caller.Pending hub.Caller.Log
	hub.Caller.Read hub.Caller.Peek hub.Caller.History hub.Caller.Watch
	hub.Caller.CreateThread hub.Caller.Threads hub.Caller.Thread hub.Caller.ReadThread hub.Caller.StopThread
	hub.Caller.AsTester hub.Caller.Steer hub.Caller.Explain
	hub.Agent.Label hub.Message.Text hub.Error.Error hub.MaxBody
	hub.Interrupt hub.Steering hub.Advisory hub.Info hub.NeedsInput hub.Complete
	hub.Delivered hub.Queued hub.MaybeSent hub.NotDelivered
	hub.Idle hub.Busy hub.Waiting hub.Offline hub.Unknown
	hub.CanWake hub.CanSteer hub.CanInterrupt hub.CanRead hub.CanTurns
	hub.NotFound hub.BadInput hub.Tie hub.Refused hub.Uncertain hub.Broken
`)

func TestGoAPI(t *testing.T) {
	rig.SkipIfShort(t, "it type-checks the module")
	t.Parallel()
	rig.Prefix(t) // ties a cached result to the sources
	packages := loadPackages(t, "hub", "place", "resolve")
	api := surface{names: map[*types.TypeName]string{}, seen: map[*types.TypeName]bool{}}
	for _, pkg := range packages {
		for _, name := range pkg.Scope().Names() {
			object, isType := pkg.Scope().Lookup(name).(*types.TypeName)
			if !isType || !object.Exported() {
				continue
			}
			if named, ok := types.Unalias(object.Type()).(*types.Named); ok {
				api.names[named.Obj()] = pkg.Name() + "." + name
			}
		}
	}
	api.spell(packages["hub"].Scope().Lookup("Error").Type()) // which errors.As leads to
	for _, name := range promisedNames {
		parts := strings.Split(name, ".")
		object := packages[parts[0]].Scope().Lookup(parts[1])
		if object != nil && len(parts) == 3 {
			object, _, _ = types.LookupFieldOrMethod(object.Type(), true, nil, parts[2])
		}
		switch object := object.(type) {
		case nil:
			t.Errorf("%s is gone", name)
		case *types.Const:
			api.add("%s = %s (%s)", name, object.Val().ExactString(), api.spell(object.Type()))
		default:
			api.add("%s %s", name, api.spell(object.Type()))
		}
	}
	holdTo(t, "api.txt", api.lines)
}

func loadPackages(t *testing.T, names ...string) map[string]*types.Package {
	t.Helper()
	list := exec.Command("go", "list", "-export", "-deps", "-f", "{{.ImportPath}}={{.Export}}")
	for _, name := range names {
		list.Args = append(list.Args, "panetalk/"+name)
	}
	list.Dir, list.Stderr = rig.Checkout(), os.Stderr
	out, err := list.Output()
	check(t, err)
	files := map[string]string{}
	for line := range strings.Lines(string(out)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), "=")
		files[path] = file
	}
	loader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(files[path]) })
	packages := map[string]*types.Package{}
	for _, name := range names {
		packages[name], err = loader.Import("panetalk/" + name)
		check(t, err)
	}
	return packages
}

// A surface collects one line for each promised name, and for each type that those lead to.
type surface struct {
	names map[*types.TypeName]string // as a program spells the type, wherever it is declared
	seen  map[*types.TypeName]bool
	lines []string
}

func (s *surface) add(format string, args ...any) {
	s.lines = append(s.lines, strings.TrimSpace(fmt.Sprintf(format, args...)))
}

// spell writes a type without the names of parameters, which promise nothing.
func (s *surface) spell(typ types.Type) string {
	switch typ := types.Unalias(typ).(type) {
	case *types.Pointer:
		return "*" + s.spell(typ.Elem())
	case *types.Slice:
		return "[]" + s.spell(typ.Elem())
	case *types.Signature:
		variadic := map[bool]string{true: " variadic"}[typ.Variadic()]
		return "func" + s.spellTuple(typ.Params()) + " " + s.spellTuple(typ.Results()) + variadic
	case *types.Named:
		if name, ours := s.names[typ.Obj()]; ours {
			s.describe(name, typ)
			return name
		}
	}
	return types.TypeString(typ, nil)
}

func (s *surface) spellTuple(vars *types.Tuple) string {
	var parts []string
	for v := range vars.Variables() {
		parts = append(parts, s.spell(v.Type()))
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

func (s *surface) describe(name string, named *types.Named) {
	if s.seen[named.Obj()] {
		return
	}
	s.seen[named.Obj()] = true
	fields, isStruct := named.Underlying().(*types.Struct)
	if !isStruct {
		s.add("%s %s", name, s.spell(named.Underlying()))
		return
	}
	s.add("%s struct", name)
	for i := range fields.NumFields() {
		if field := fields.Field(i); field.Exported() {
			s.add("%s.%s %s %s", name, field.Name(), s.spell(field.Type()), fields.Tag(i))
		}
	}
}

func TestTools(t *testing.T) {
	t.Parallel()
	var lines []string
	for _, tool := range talk.Tools() {
		var schema struct {
			Required   []string
			Properties map[string]struct {
				Type string
				Enum []string
			}
		}
		check(t, json.Unmarshal(tool.Schema, &schema))
		lines = append(lines, fmt.Sprint(tool.Name, " requires ", schema.Required))
		for name, property := range schema.Properties {
			lines = append(lines, tool.Name+"."+name+" "+property.Type)
			for _, value := range property.Enum {
				lines = append(lines, tool.Name+"."+name+" = "+value)
			}
		}
	}
	holdTo(t, "tools.txt", lines)
}
