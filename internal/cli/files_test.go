package cli

import (
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestALinkToANewFileIsThatFile(t *testing.T) {
	dir := t.TempDir()
	link, target := filepath.Join(dir, "latest.html"), filepath.Join(dir, "page.html")
	if err := os.Symlink("page.html", link); err != nil {
		t.Skip(err)
	}
	var f runFiles
	if err := f.write(link); err != nil {
		t.Fatal(err)
	}
	if f.write(target) == nil {
		t.Error("two outputs may share one file")
	}
	err := writeFile(link, func(w io.Writer) error { _, err := io.WriteString(w, "page"); return err })
	if text, _ := os.ReadFile(target); err != nil || string(text) != "page" {
		t.Errorf("the target holds %q: %v", text, err)
	}
}
