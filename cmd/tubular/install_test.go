//go:build unix

package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tubular/tubular/internal/testenv"
)

const (
	modulePath  = "github.com/tubular/tubular"
	testVersion = "v0.0.1"
)

// An outside is an empty folder away from the checkout, in which commands run.
type outside struct {
	t   *testing.T
	dir string
	env []string
}

func newOutside(t *testing.T, env ...string) outside {
	t.Helper()
	if testing.Short() {
		t.Skip("builds the whole program")
	}
	return outside{t, t.TempDir(), append(os.Environ(), env...)}
}

func (o outside) run(program string, args ...string) string {
	o.t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = o.dir, o.env, &stderr
	out, err := cmd.Output()
	if err != nil {
		o.t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return string(out)
}

func (o outside) expect(want, program string, args ...string) {
	o.t.Helper()
	if got := o.run(program, args...); !strings.Contains(got, want) {
		o.t.Errorf("%s %v printed\n%s\nwithout %q", program, args, got, want)
	}
}

func (o outside) read(name string) []byte {
	o.t.Helper()
	content, err := os.ReadFile(filepath.Join(o.dir, name))
	if err != nil {
		o.t.Fatal(err)
	}
	return content
}

func (o outside) expectWorking(program string) {
	o.t.Helper()
	o.expect("tubular "+testVersion+"\n", program, "--version")
	o.expect("__start_tubular", program, "completion", "bash")
	o.expect("proved", program, "demo")
}

func TestInstallFromArchive(t *testing.T) {
	o := newOutside(t)
	o.run(filepath.Join(testenv.Root(t), "scripts", "release.sh"), "--no-wheels", testVersion, ".", runtime.GOOS+"/"+runtime.GOARCH)
	name := fmt.Sprintf("tubular_%s_%s_%s", testVersion[1:], runtime.GOOS, runtime.GOARCH)
	archive := name + ".tar.gz"
	if got, want := string(o.read("SHA256SUMS")), fmt.Sprintf("%x  %s\n", sha256.Sum256(o.read(archive)), archive); got != want {
		t.Errorf("SHA256SUMS holds %q, want %q", got, want)
	}
	o.run("tar", "-xzf", archive)
	for file, want := range map[string]string{
		"LICENSE":             "Apache License",
		"CREDITS.md":          "MNIST",
		"licences/go/LICENSE": "The Go Authors",
		"licences/github.com/spf13/cobra/LICENSE.txt": "Apache License",
	} {
		if !strings.Contains(string(o.read(filepath.Join(name, file))), want) {
			t.Errorf("%s in the archive lacks %q", file, want)
		}
	}
	o.expectWorking(filepath.Join(o.dir, name, "tubular"))
}

// publish commits the working tree to a new repository, and returns an
// environment in which Go finds the module there and its dependencies in the
// local cache, so that nothing is fetched from the network.
func publish(t *testing.T) []string {
	t.Helper()
	o := newOutside(t, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	root, git := testenv.Root(t), testenv.Program(t, "git")
	o.run(git, "init")
	o.run(git, "--work-tree", root, "add", "--all")
	o.run(git, "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-m", "Snapshot")
	o.run(git, "tag", testVersion)
	o.run("go", "-C", root, "mod", "download")
	cache := strings.TrimSpace(o.run("go", "env", "GOMODCACHE"))
	return []string{
		"GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://" + o.dir + ".insteadOf",
		"GIT_CONFIG_VALUE_0=https://" + modulePath,
		"GONOPROXY=" + modulePath,
		"GOPROXY=file://" + cache + "/cache/download",
		"GOSUMDB=off",
		"GOMODCACHE=" + t.TempDir(),
		"GOFLAGS=-trimpath -modcacherw",
		"CGO_ENABLED=0",
	}
}

func TestInstallFromGit(t *testing.T) {
	env, bin := publish(t), t.TempDir()
	t.Run("program", func(t *testing.T) {
		o := newOutside(t, append(env, "GOBIN="+bin)...)
		o.run("go", "install", modulePath+"/cmd/tubular@latest")
		o.expectWorking(filepath.Join(bin, "tubular"))
	})
	t.Run("library", func(t *testing.T) {
		o := newOutside(t, env...)
		if err := os.CopyFS(o.dir, os.DirFS("testdata/client")); err != nil {
			t.Fatal(err)
		}
		o.run("go", "mod", "init", "client")
		o.run("go", "get", modulePath+"@latest")
		o.expect("0.3424\n", "go", "run", ".", testenv.Data(t, "zoo/trained/iris-tanh-8.onnx"))
	})
}
