package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/tools/go/packages"
)

// overlay writes the packages' mutated sources into work, with overlay.json to name them to go build.
func overlay(work string, patterns []string) (sites []site, err error) {
	mode := packages.NeedName | packages.NeedFiles | packages.NeedSyntax | packages.NeedTypes | packages.NeedTypesInfo
	pkgs, err := packages.Load(&packages.Config{Mode: mode}, append(patterns, switchboard)...)
	if err != nil || packages.PrintErrors(pkgs) > 0 {
		return nil, errors.Join(err, errors.New("the packages do not build"))
	}
	replaced := map[string]string{}
	for _, pkg := range pkgs {
		for _, file := range pkg.Syntax {
			name := pkg.Fset.File(file.Pos()).Name()
			var source []byte
			if pkg.PkgPath == switchboard {
				source, err = os.ReadFile(name)
				source = bytes.Replace(source, []byte("FOLDER"), []byte(work), 1)
			} else {
				source, err = rewrite(pkg, file, &sites)
			}
			replaced[name] = filepath.Join(work, fmt.Sprint(len(replaced), ".go"))
			if err = errors.Join(err, os.WriteFile(replaced[name], source, 0o600)); err != nil {
				return nil, err
			}
		}
	}
	list, err := json.Marshal(map[string]any{"Replace": replaced})
	return sites, errors.Join(err, os.WriteFile(filepath.Join(work, "overlay.json"), list, 0o600))
}
