package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

const switchboard = "panetalk/internal/rig/mutants/mutant"

// A site is one mutant. Its id is its place in the list, from 1.
type site struct {
	file   string
	line   int
	change string
}

// An edit replaces length bytes of a file.
type edit struct {
	at, length int
	text       string
}

type rewriter struct {
	pkg   *packages.Package
	sites *[]site
	edits []edit
}

// rewrite returns a file's source with all its mutants in it, and adds them to sites.
func rewrite(pkg *packages.Package, file *ast.File, sites *[]site) ([]byte, error) {
	r := rewriter{pkg: pkg, sites: sites}
	ast.Inspect(file, func(node ast.Node) bool {
		if e, ok := node.(*ast.BinaryExpr); ok && pkg.TypesInfo.Types[e].Value == nil {
			r.mutate(e)
		}
		return true
	})
	if len(r.edits) > 0 {
		r.replace(file.Name.End(), 0, fmt.Sprintf("; import mutant %q", switchboard))
	}
	source, err := os.ReadFile(pkg.Fset.File(file.Pos()).Name())
	if err != nil {
		return nil, err
	}
	// At one place, what closes comes before an operator that is replaced.
	slices.SortStableFunc(r.edits, func(a, b edit) int { return cmp.Or(a.at-b.at, a.length-b.length) })
	for _, e := range slices.Backward(r.edits) {
		source = slices.Replace(source, e.at, e.at+e.length, []byte(e.text)...)
	}
	return source, nil
}

func (r *rewriter) mutate(e *ast.BinaryExpr) {
	switch e.Op {
	case token.EQL, token.NEQ:
		r.wrap(e, "Flip", r.add(e, "negated"))
	case token.LSS, token.GTR, token.LEQ, token.GEQ:
		r.wrap(e, "Flip", r.add(e, "negated"))
		r.call(e, map[token.Token]string{token.LSS: "mutant.Less", token.GTR: "mutant.More", token.LEQ: "!mutant.More", token.GEQ: "!mutant.Less"}[e.Op], "bound moved")
	case token.LAND, token.LOR:
		id := r.add(e, "and/or swapped") // by De Morgan's law, which keeps the short circuit
		for _, part := range []ast.Expr{e, e.X, e.Y} {
			r.wrap(part, "Flip", id)
		}
	case token.ADD, token.SUB:
		if basic, ok := r.pkg.TypesInfo.TypeOf(e).Underlying().(*types.Basic); ok && basic.Info()&types.IsInteger != 0 {
			r.call(e, map[token.Token]string{token.ADD: "mutant.Add", token.SUB: "mutant.Sub"}[e.Op], "sign swapped")
		}
	}
}

func (r *rewriter) add(e *ast.BinaryExpr, change string) (id int) {
	at := r.pkg.Fset.Position(e.OpPos)
	here, _ := os.Getwd()
	file, _ := filepath.Rel(here, at.Filename)
	text := strings.Join([]string{types.ExprString(e.X), "«" + e.Op.String() + "»", types.ExprString(e.Y)}, " ")
	*r.sites = append(*r.sites, site{file, at.Line, change + ": " + text})
	return len(*r.sites)
}

func (r *rewriter) wrap(e ast.Expr, function string, id int) {
	r.replace(e.Pos(), 0, fmt.Sprintf(" mutant.%s(%d, ", function, id))
	r.replace(e.End(), 0, ")")
}

func (r *rewriter) call(e *ast.BinaryExpr, function, change string) {
	r.replace(e.Pos(), 0, fmt.Sprintf(" %s(%d, ", function, r.add(e, change)))
	r.replace(e.OpPos, len(e.Op.String()), ",")
	r.replace(e.End(), 0, ")")
}

func (r *rewriter) replace(at token.Pos, length int, text string) {
	r.edits = append(r.edits, edit{r.pkg.Fset.Position(at).Offset, length, text})
}
