package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tubular/tubular/internal/testenv"
)

// firefoxSettings let Firefox choose a free port, and keep it off the network.
const firefoxSettings = `user_pref("marionette.port", 0);
user_pref("network.dns.disabled", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
`

// A firefox is driven by Marionette, whose messages are JSON after their length and a colon.
type firefox struct {
	testing.TB
	conn net.Conn
	in   *bufio.Reader
}

func newFirefox(t *testing.T) *firefox {
	if testing.Short() {
		t.Skip("starts Firefox")
	}
	profile := t.TempDir()
	if err := os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxSettings), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(testenv.Program(t, "firefox-esr"), "--headless", "--offline", "--marionette", "--no-remote", "--profile", profile)
	cmd.Env = append(cmd.Environ(), "HOME="+profile)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	f, deadline := &firefox{TB: t}, time.Now().Add(5*time.Minute)
	t.Cleanup(func() {
		if f.conn != nil {
			f.send("Marionette:Quit", struct{}{})
			defer f.conn.Close()
		}
		defer time.AfterFunc(20*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
		_ = cmd.Wait()
	})
	for ; f.conn == nil; time.Sleep(100 * time.Millisecond) {
		if port, _ := os.ReadFile(filepath.Join(profile, "MarionetteActivePort")); len(port) > 0 {
			f.conn = must(net.Dial("tcp", "127.0.0.1:"+strings.TrimSpace(string(port))))
		} else if time.Now().After(deadline) {
			t.Fatal("Firefox did not start")
		}
	}
	f.in, _ = bufio.NewReader(f.conn), f.conn.SetDeadline(deadline)
	f.receive() // the greeting
	f.call("WebDriver:NewSession", struct{}{})
	return f
}

func (f *firefox) send(command string, parameters any) {
	text := must(json.Marshal([]any{0, 1, command, parameters}))
	fmt.Fprintf(f.conn, "%d:%s", len(text), text)
}

func (f *firefox) receive() []byte {
	var length int
	if _, err := fmt.Fscanf(f.in, "%d:", &length); err != nil {
		f.Fatal(err)
	}
	text := make([]byte, length)
	must(io.ReadFull(f.in, text))
	return text
}

func (f *firefox) call(command string, parameters any) json.RawMessage {
	f.Helper()
	f.send(command, parameters)
	var reply [4]json.RawMessage // the kind, the number, an error and the result
	if err := json.Unmarshal(f.receive(), &reply); err != nil || string(reply[2]) != "null" {
		f.Fatalf("%s %v: %.400s (%v)", command, parameters, reply[2], err)
	}
	return reply[3]
}

func (f *firefox) open(page string) {
	f.call("WebDriver:Navigate", map[string]string{"url": saved(f, page)})
}

func (f *firefox) strings(expression string) []string {
	f.Helper()
	var result struct{ Value []string }
	if err := json.Unmarshal(f.call("WebDriver:ExecuteScript", map[string]string{"script": "return " + expression}), &result); err != nil {
		f.Fatal(err)
	}
	return result.Value
}

func TestFirefoxAnswersQuestions(t *testing.T) { askQuestions(newFirefox(t)) }
