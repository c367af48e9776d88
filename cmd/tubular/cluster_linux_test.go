package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tubular/tubular/internal/testenv"
)

// A site is a folder that holds model.onnx and data.csv, in which commands run.
type site struct {
	t   *testing.T
	dir string
	env []string
}

func newSite(t *testing.T) *site {
	// The path of a socket must be short, which that of t.TempDir is not.
	dir, err := os.MkdirTemp("", "site")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	s := &site{t: t, dir: dir}
	s.run("cp", testenv.Data(t, "zoo/trained/iris-tanh-8.onnx"), "model.onnx")
	s.run("cp", testenv.Data(t, "zoo/data/iris.csv"), "data.csv")
	return s
}

func (s *site) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), args[0], args[1:]...)
	cmd.Dir = s.dir
	cmd.Env = append(cmd.Environ(), s.env...)
	return cmd
}

func (s *site) run(args ...string) string {
	s.t.Helper()
	var stderr strings.Builder
	cmd := s.command(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		s.t.Fatalf("%v: %v\n%s", args, err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func (s *site) write(name, content string, mode os.FileMode) {
	if err := os.WriteFile(filepath.Join(s.dir, name), []byte(content), mode); err != nil {
		s.t.Fatal(err)
	}
}

// await waits until a shell condition holds.
func (s *site) await(condition string) {
	s.t.Helper()
	for start := time.Now(); s.command("sh", "-c", condition).Run() != nil; time.Sleep(100 * time.Millisecond) {
		if time.Since(start) > 3*time.Minute {
			s.t.Fatalf("never true: %s\n%s", condition, s.run("sh", "-c", "tail -n 20 *.log *.out; true"))
		}
	}
}

// checkMerge compares the merged shards with what a shell command prints in one run.
func (s *site) checkMerge(oneRun string) {
	s.t.Helper()
	var results [2]map[string]any
	for i, command := range []string{oneRun, "tubular merge shards/*.json --json"} {
		if err := json.Unmarshal([]byte(s.run("sh", "-c", command)), &results[i]); err != nil {
			s.t.Fatal(err)
		}
		delete(results[i], "timing")
	}
	if results[0]["rows"] == nil || !reflect.DeepEqual(results[0], results[1]) {
		s.t.Errorf("one run gives\n%v\nand the shards\n%v", results[0], results[1])
	}
}

const slurmConf = `ClusterName=test
SlurmctldHost=%[1]s(127.0.0.1)
SlurmUser=root
AuthInfo=socket=%[2]s/munge.socket
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
StateSaveLocation=%[2]s/state
SlurmdSpoolDir=%[2]s/spool
SlurmctldPidFile=%[2]s/slurmctld.pid
SlurmdPidFile=%[2]s/slurmd.pid
SlurmctldLogFile=%[2]s/slurmctld.log
SlurmdLogFile=%[2]s/slurmd.log
NodeName=%[1]s NodeAddr=127.0.0.1 CPUs=3
PartitionName=all Nodes=ALL Default=YES State=UP
`

// startSlurm runs a one-node cluster in a network namespace of its own, which
// the commands that this goroutine starts from now on share.
func (s *site) startSlurm() {
	for _, program := range []string{"ip", "munged", "slurmctld", "slurmd", "sbatch"} {
		testenv.Program(s.t, program)
	}
	runtime.LockOSThread() // never unlocked, so the thread ends with the test
	if err := syscall.Unshare(syscall.CLONE_NEWNET); err != nil {
		testenv.Missing(s.t, "the right to make a network namespace: "+err.Error())
	}
	s.run("ip", "link", "set", "lo", "up")
	s.run("ip", "address", "add", "192.0.2.1/32", "dev", "lo") // with loopback alone, Slurm resolves no name
	s.run("mkdir", "state", "spool")
	s.write("munge.key", strings.Repeat("a key for one test ", 4), 0o600)
	s.write("slurm.conf", fmt.Sprintf(slurmConf, s.run("hostname", "-s"), s.dir), 0o600)
	s.env = append(s.env, "SLURM_CONF="+s.dir+"/slurm.conf")

	s.daemon("munged", "--foreground", "--force", "--key-file="+s.dir+"/munge.key", "--socket="+s.dir+"/munge.socket",
		"--pid-file="+s.dir+"/munge.pid", "--seed-file="+s.dir+"/munge.seed", "--log-file="+s.dir+"/munge.log")
	s.await("test -S munge.socket")
	s.daemon("slurmctld", "-D")
	s.daemon("slurmd", "-D")
	s.await("sinfo --noheader --format=%t | grep -qx idle")
}

// daemon starts a program that is stopped when the test ends.
func (s *site) daemon(args ...string) {
	cmd := s.command(args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = cmd.Wait() })
}

// feeder stands before tubular on the tasks' PATH, and gives it the data on
// standard input. Task 1's first attempt gets none, so it is still running when killed.
const feeder = `#!/bin/sh
if [ "$SLURM_ARRAY_TASK_ID" = 1 ] && mkdir stalled 2>/dev/null; then
	sleep 200 | %[1]q "$@"
else
	%[1]q "$@" <data.csv
fi
`

func TestSlurmArraySurvivesAKilledTask(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a cluster")
	}
	s := newSite(t)
	s.startSlurm()
	s.run("mkdir", "bin")
	s.write("bin/tubular", fmt.Sprintf(feeder, testenv.Program(t, "tubular")), 0o700)
	submit := func(tasks string) string {
		return s.run("env", "PATH="+s.dir+"/bin:"+os.Getenv("PATH"), "sbatch", "--parsable", "--array="+tasks,
			filepath.Join(testenv.Root(t), "deploy", "slurm.sh"), "3", "shards", "audit", "model.onnx", "-", "--require", "0.01:0.5")
	}
	const drained = `queue=$(squeue --noheader) && test -z "$queue"`

	job := submit("0-2")
	s.await("test -d stalled")
	s.run("scancel", job+"_1")
	s.await(drained)
	out, err := s.command("sh", "-c", "tubular merge shards/*.json").CombinedOutput()
	if err == nil || !strings.Contains(string(out), "missing shard 1/3") {
		t.Fatalf("merging without the killed task: %v\n%s", err, out)
	}
	submit("1")
	s.await(drained)
	s.checkMerge("tubular audit model.onnx - --require 0.01:0.5 --json <data.csv")
}

// The manifest's own script runs here as the kubelet would run it.
func TestKubernetesJobScript(t *testing.T) {
	s := newSite(t)
	manifest := s.run("cat", filepath.Join(testenv.Root(t), "deploy", "kubernetes.yaml"))
	parts := regexp.MustCompile(`(?s)completions: (\d+).*SHARDS, value: "(\d+)".*- \|\n(.*?)\n +- sh\n +args: \[(.*?)\]`).FindStringSubmatch(manifest)
	if parts == nil || parts[1] != parts[2] {
		t.Fatalf("the manifest lacks its script, or SHARDS is not completions: %q", parts)
	}
	s.write("tubular", fmt.Sprintf(straggler, testenv.Program(t, "tubular")), 0o700)
	pod := append([]string{"sh", "-euc", parts[3], "sh"}, strings.Split(parts[4], ", ")...)
	s.env = []string{"SHARDS=2", "JOB_COMPLETION_INDEX=0", "HOSTNAME=pod"}
	evicted := s.command(pod...)
	if err := evicted.Start(); err != nil {
		t.Fatal(err)
	}
	s.await("test -d started")
	s.run(pod...)
	s.run("mkdir", "replaced")
	if evicted.Wait() == nil {
		t.Error("the evicted pod did not fail")
	}
	s.env[1] = "JOB_COMPLETION_INDEX=1"
	s.run(pod...)
	s.checkMerge("tubular audit model.onnx data.csv --json")
	if files := strings.Fields(s.run("ls", "shards")); len(files) != 2 {
		t.Errorf("the folder holds %q", files)
	}
}

// straggler stands for tubular. The first pod to run it writes its last words,
// and fails, only when its replacement has finished.
const straggler = `#!/bin/sh
if mkdir started 2>/dev/null; then
	until [ -d replaced ]; do sleep 0.05; done
	echo partial
	exit 130
fi
exec %q "$@"
`

func TestKubernetesWaitEndsEitherWay(t *testing.T) {
	s := newSite(t)
	script := filepath.Join(testenv.Root(t), "deploy", "kubernetes-wait.sh")
	for answer, want := range map[string]int{"echo SuccessCriteriaMet Complete": 0, "echo FailureTarget Failed": 1, "exit 1": 1} {
		s.write("kubectl", "#!/bin/sh\n"+answer+"\n", 0o700)
		cmd := s.command("env", "PATH="+s.dir+":"+os.Getenv("PATH"), script, "tubular")
		if err := cmd.Run(); cmd.ProcessState.ExitCode() != want {
			t.Errorf("%s: %v", answer, err)
		}
	}
}

func TestSlurmArrayFromOneDoesEveryShard(t *testing.T) {
	s := newSite(t)
	for _, task := range []string{"1", "2"} {
		s.env = []string{"SLURM_ARRAY_TASK_ID=" + task}
		s.run(filepath.Join(testenv.Root(t), "deploy", "slurm.sh"), "2", "shards", "audit", "model.onnx", "data.csv", "--effort", "fast")
	}
	s.checkMerge("tubular audit model.onnx data.csv --effort fast --json")
}
