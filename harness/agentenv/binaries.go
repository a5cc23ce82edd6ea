package agentenv

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"panetalk/mux/muxes"
)

// A binaryVar is a variable from which tools take a multiplexer's path, instead of searching PATH.
type binaryVar struct {
	name, program string
	always        bool // set it even if unset, since its tool otherwise looks in fixed folders
}

func binaryVars() (all []binaryVar) {
	for _, driver := range muxes.All {
		spec := driver.Spec()
		for _, name := range spec.BinaryVars {
			all = append(all, binaryVar{name, spec.Name, slices.Contains(spec.ForcedBinaryVars, name)})
		}
	}
	return all
}

// Names lists every variable that [Vars] may set.
func Names() []string {
	names := []string{"PATH", "PANETALK_SHIMS", "PANETALK_BASH_ENV", "BASH_ENV", "PANETALK_ZDOTDIR", "ZDOTDIR", "XDG_DATA_DIRS"}
	for _, variable := range binaryVars() {
		names = append(names, variable.name)
	}
	return names
}

// guardBinaries points those variables at the guards. It returns the path with the folders
// that they named, since a guard finds the real program only there.
func guardBinaries(shims string, getenv func(string) string, vars map[string]string, path []string) []string {
	for _, variable := range binaryVars() {
		program := getenv(variable.name)
		if program != "" || variable.always {
			vars[variable.name] = filepath.Join(shims, variable.program)
		}
		if dir := filepath.Dir(program); filepath.IsAbs(dir) && !slices.Contains(path, dir) {
			path = append(path, dir)
		}
	}
	return path
}

// BinariesScript does in bash and zsh what [Vars] does to those variables, for a harness that can only
// set variables shared by all panes. It is installed as shell/binaries.
func BinariesScript() string {
	const step = `if @SET@ && [ "${@NAME@-}" != "$PANETALK_SHIMS/@PROGRAM@" ]; then
	case ${@NAME@-} in /*) case :$PATH: in *:"${@NAME@%/*}":*) ;; *) PATH=$PATH:${@NAME@%/*} ;; esac ;; esac
	export @NAME@="$PANETALK_SHIMS/@PROGRAM@"
fi
`
	script := "# panetalk: points at the guards the variables that name a multiplexer's program.\n"
	for _, variable := range binaryVars() {
		set := fmt.Sprintf(`[ -n "${%s-}" ]`, variable.name)
		if variable.always {
			set = "true"
		}
		script += strings.NewReplacer("@SET@", set, "@NAME@", variable.name, "@PROGRAM@", variable.program).Replace(step)
	}
	return script
}
