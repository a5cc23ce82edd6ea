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

func TestGoAPI(t *testing.T) {
	t.Parallel()
	rig.Prefix(t) // ties a cached result to the sources
	public := []string{"panetalk/guard", "panetalk/hub", "panetalk/place", "panetalk/resolve"}
	list := exec.Command("go", append([]string{"list", "-export", "-deps", "-f", "{{.ImportPath}}={{.Export}}"}, public...)...)
	list.Dir, list.Stderr = rig.Checkout(), os.Stderr
	out, err := list.Output()
	check(t, err)
	files := map[string]string{}
	for line := range strings.Lines(string(out)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), "=")
		files[path] = file
	}
	loader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(files[path]) })
	var lines []string
	for _, path := range public {
		pkg, err := loader.Import(path)
		check(t, err)
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				lines = append(lines, describe(pkg.Name()+"."+name, object)...)
			}
		}
	}
	for _, line := range lines {
		if strings.Contains(line, "/internal/") {
			t.Errorf("an internal type shows: %s", line)
		}
	}
	holdTo(t, "api.txt", lines)
}

func describe(name string, object types.Object) []string {
	if constant, ok := object.(*types.Const); ok {
		return []string{fmt.Sprintf("%s = %s (%s)", name, constant.Val().ExactString(), spell(object.Type()))}
	}
	named, isType := object.Type().(*types.Named)
	if _, declares := object.(*types.TypeName); !isType || !declares {
		return []string{name + " " + spell(object.Type())}
	}
	lines := []string{name + " " + spell(named.Underlying())}
	if fields, ok := named.Underlying().(*types.Struct); ok {
		lines = []string{name + " struct"}
		for i := range fields.NumFields() {
			if field := fields.Field(i); field.Exported() {
				lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s.%s %s %s", name, field.Name(), spell(field.Type()), fields.Tag(i))))
			}
		}
	}
	for method := range named.Methods() {
		if method.Exported() {
			lines = append(lines, describe(name+"."+method.Name(), method)...)
		}
	}
	return lines
}

// spell writes a type without the names of parameters, which promise nothing.
func spell(typ types.Type) string {
	switch typ := typ.(type) {
	case *types.Signature:
		tuple := func(vars *types.Tuple) string {
			var parts []string
			for v := range vars.Variables() {
				parts = append(parts, spell(v.Type()))
			}
			return "(" + strings.Join(parts, ", ") + ")"
		}
		variadic := map[bool]string{true: " variadic"}[typ.Variadic()]
		return "func" + tuple(typ.Params()) + " " + tuple(typ.Results()) + variadic
	case *types.Interface: // one more method breaks whoever implements it, so it is one line
		var methods []string
		for method := range typ.Methods() {
			methods = append(methods, method.Name()+" "+spell(method.Type()))
		}
		return "interface{" + strings.Join(methods, "; ") + "}"
	}
	return strings.ReplaceAll(types.TypeString(typ, nil), "panetalk/", "")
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
