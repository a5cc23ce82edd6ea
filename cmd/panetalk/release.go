//go:build release

package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"panetalk/internal/cli"
	"panetalk/internal/install"
	"panetalk/internal/install/setup"
)

// With the build tag "release", this package builds a generator instead of panetalk. It writes the packages' non-binary
// files into the folder that it is given. It lives here because only this package knows the command tree.
func init() { os.Exit(cli.Report(writeReleaseFiles(os.Args[1]))) }

func writeReleaseFiles(dir string) (err error) {
	files := install.PluginFiles(setup.Env{Prefix: "/usr"}, install.Integrations())
	add := func(path string, generate func(io.Writer) error) {
		var text bytes.Buffer
		err = errors.Join(err, generate(&text))
		files = append(files, setup.File("/usr/share/"+path, text.Bytes()))
	}
	root := rootCommand()
	root.DisableAutoGenTag = true
	add("bash-completion/completions/panetalk", func(out io.Writer) error { return root.GenBashCompletionV2(out, true) })
	add("zsh/vendor-completions/_panetalk", root.GenZshCompletion)
	add("fish/vendor_completions.d/panetalk.fish", func(out io.Writer) error { return root.GenFishCompletion(out, true) })

	var manual func(name string, command *cobra.Command)
	manual = func(name string, command *cobra.Command) {
		add("man/man1/"+name+".1.gz", func(out io.Writer) error {
			packed := gzip.NewWriter(out)
			return errors.Join(doc.GenMan(command, &doc.GenManHeader{Source: "panetalk", Manual: "panetalk"}, packed), packed.Close())
		})
		for _, child := range command.Commands() {
			if child.IsAvailableCommand() {
				manual(name+"-"+child.Name(), child)
			}
		}
	}
	manual("panetalk", root)

	for _, file := range files {
		path := filepath.Join(dir, file.Path[len("/usr"):])
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, file.Data, file.Mode))
	}
	return err
}
