package layout

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"testing"
)

// These tests read the source, because a broken rule of the keeper's fork shows
// only when the compiler happens to lay a frame out badly.

func TestForkedCodeHasItsDirectives(t *testing.T) {
	for _, function := range forkedFunctions(t) {
		for _, directive := range []string{"//go:nosplit", "//go:norace"} {
			if !hasDirective(function, directive) {
				t.Errorf("%s runs after the fork, but lacks %s", function.Name, directive)
			}
		}
	}
}

func TestTheKeeperLeavesTheFrameOfItsVforkAtOnce(t *testing.T) {
	calls := 0
	for _, function := range forkedFunctions(t) {
		for i, statement := range function.Body.List {
			pid, isVfork := vforkResult(statement)
			if !isVfork {
				continue
			}
			calls++
			if !hasDirective(function, "//go:noinline") {
				t.Errorf("%s lacks //go:noinline, so the command could overwrite its caller's frame", function.Name)
			}
			if !returnsInParent(function.Body.List[i+1], pid) {
				t.Errorf("in %s, vfork is not followed by: if %[2]s != 0 { return %[2]s }", function.Name, pid)
			}
		}
	}
	if calls != 1 {
		t.Errorf("found %d calls of vfork, want 1", calls)
	}
}

func forkedFunctions(t *testing.T) (functions []*ast.FuncDecl) {
	paths, err := filepath.Glob("../../../linux/internal/keeper/fork*_linux.go")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no fork files: %v", err)
	}
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok {
				functions = append(functions, function)
			}
		}
	}
	return functions
}

func hasDirective(function *ast.FuncDecl, directive string) bool {
	return function.Doc != nil && slices.ContainsFunc(function.Doc.List, func(c *ast.Comment) bool { return c.Text == directive })
}

// vforkResult returns the variable of a statement such as "pid := vfork(...)".
func vforkResult(statement ast.Stmt) (variable string, ok bool) {
	assignment, ok := statement.(*ast.AssignStmt)
	if !ok {
		return "", false
	}
	call, ok := assignment.Rhs[0].(*ast.CallExpr)
	return types.ExprString(assignment.Lhs[0]), ok && types.ExprString(call.Fun) == "vfork"
}

func returnsInParent(statement ast.Stmt, pid string) bool {
	check, ok := statement.(*ast.IfStmt)
	if !ok || check.Init != nil || types.ExprString(check.Cond) != pid+" != 0" || len(check.Body.List) != 1 {
		return false
	}
	leave, ok := check.Body.List[0].(*ast.ReturnStmt)
	return ok && len(leave.Results) == 1 && types.ExprString(leave.Results[0]) == pid
}
