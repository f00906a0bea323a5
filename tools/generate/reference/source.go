package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

const module = "github.com/foreshock/foreshock/"

func ours(t reflect.Type) bool { return strings.HasPrefix(t.PkgPath(), module) }

// inspect visits the source of the package that declares one of our types.
func inspect(t reflect.Type, visit func(ast.Node)) error {
	paths, err := filepath.Glob(strings.TrimPrefix(t.PkgPath(), module) + "/*.go")
	if err != nil {
		return err
	}
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			visit(node)
		}
	}
	return nil
}

// fieldComments returns the comments of a struct's fields by name. One without
// its own shares the comment before it, if that names it.
func fieldComments(t reflect.Type) (map[string]string, error) {
	comments := map[string]string{}
	return comments, inspect(t, func(node ast.Node) {
		declaration, ok := node.(*ast.GenDecl)
		if !ok || declaration.Tok != token.TYPE {
			return
		}
		i := slices.IndexFunc(declaration.Specs, func(s ast.Spec) bool { return s.(*ast.TypeSpec).Name.Name == t.Name() })
		if i < 0 {
			return
		}
		spec := declaration.Specs[i].(*ast.TypeSpec)
		previous := declaration.Doc.Text()
		for _, field := range spec.Type.(*ast.StructType).Fields.List {
			comment := field.Doc.Text() + field.Comment.Text()
			for _, name := range field.Names {
				if comment == "" && word(name.Name).MatchString(previous) {
					comment = previous
				}
				comments[name.Name] = comment
			}
			previous = comment
		}
	})
}

type constant struct{ value, comment string }

// constants returns those of a string type, in order and without the empty one.
func constants[T ~string]() (all []constant, err error) {
	t := reflect.TypeFor[T]()
	err = inspect(t, func(node ast.Node) {
		spec, ok := node.(*ast.ValueSpec)
		if !ok || len(spec.Values) != 1 {
			return
		}
		name, _ := spec.Type.(*ast.Ident)
		if literal, ok := spec.Values[0].(*ast.BasicLit); ok && name != nil && name.Name == t.Name() {
			if value, _ := strconv.Unquote(literal.Value); value != "" {
				all = append(all, constant{value, spec.Doc.Text() + spec.Comment.Text()})
			}
		}
	})
	return all, err
}
