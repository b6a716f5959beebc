package conformance

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers"
	"openbot/computers/proc"
	"openbot/db"
	"openbot/examples/scripted"
)

// conform runs the suite on one deployment. Each part leaves it fit for the others.
func conform(t *testing.T, d *deployment) {
	t.Run("an order is placed", d.placesAnOrder)
	t.Run("a login lasts until a reset", d.keepsLogins)
	t.Run("a turn is rewound", d.rewindsATurn)
	t.Run("a shell sees only its own", d.hidesAllElse)
	t.Run("a shell has only the gateway", d.hasNoNetwork)
	t.Run("the server reads a shell's requests", d.readsRequests)
	t.Run("files are edited, and jobs run on", d.worksWithFiles)
	t.Run("office files are made, read and searched", d.worksWithDocuments)
	t.Run("a runaway harms only its own", d.containsARunaway)
	t.Run("fifty runs leave nothing", d.leavesNothing)
}

func (d *deployment) placesAnOrder(t *testing.T) {
	messages := fmt.Sprintf(" /api/channels/%s/messages", d.call(t, "POST /api/channels", object{"agentIds": []string{coworker}})["id"])
	run := d.call(t, "POST"+messages, object{"text": scripted.Tasks[0].Text})["runId"].(string)
	eventually(t, "the turn ends", func() bool {
		for _, held := range d.call(t, "GET /api/approvals", nil)["approvals"].([]any) {
			d.call(t, fmt.Sprint("POST /api/approvals/", held.(object)["id"]), object{"decision": "approved"})
		}
		status := d.call(t, "GET /api/runs/"+run, nil)["status"]
		return status != "queued" && status != "running" && status != "waiting"
	})
	assert.Contains(t, fmt.Sprint(d.call(t, "GET"+messages, nil)), "Order 1001 is confirmed")

	d.stop(t)
	d.start(t)
	assert.Contains(t, fmt.Sprint(d.call(t, "GET"+messages, nil)), "Order 1001 is confirmed", "the channel outlasts the server")
}

func (d *deployment) rewindsATurn(t *testing.T) {
	const show = "cd rewound && find . -printf '%y %m %p %l\n' | sort && cat .hidden"
	d.succeed(t, coworker, "mkdir rewound && cd rewound && echo old >.hidden && chmod 640 .hidden && ln -s .hidden link")
	before := d.succeed(t, coworker, show)
	channel := d.call(t, "POST /api/channels", object{"agentIds": []string{coworker}})["id"]
	task := object{"text": "run cd rewound; echo new >.hidden; chmod 600 .hidden; rm link; mkdir link"}
	run := fmt.Sprint(" /api/runs/", d.call(t, fmt.Sprintf("POST /api/channels/%s/messages", channel), task)["runId"])
	eventually(t, "the turn ends", func() bool { return d.call(t, "GET"+run, nil)["status"] == "succeeded" })
	assert.NotEqual(t, before, d.succeed(t, coworker, show))

	d.computer(t, "stop", coworker)
	assert.Equal(t, true, d.call(t, "POST"+run+"/rewind", object{})["complete"])
	assert.Equal(t, before, d.succeed(t, coworker, show))
}

func (d *deployment) keepsLogins(t *testing.T) {
	d.open(t, coworker, "/?login=ann")
	d.succeed(t, coworker, "echo kept >note")
	assert.Contains(t, d.open(t, otherCoworker, "/"), "Cookies: ()")
	d.computer(t, "stop", coworker)
	assert.Contains(t, d.open(t, coworker, "/"), "user=ann")

	d.open(t, coworker, "/?login=bo")
	d.stop(t)
	assert.Empty(t, d.containers())
	d.start(t)
	assert.Contains(t, d.open(t, coworker, "/"), "user=bo")

	listed := d.call(t, "GET /api/admin/computers", nil)["computers"].([]any)
	require.Len(t, listed, 2)
	for _, entry := range listed {
		c := entry.(object)
		assert.Contains(t, c["isolation"], d.isolation)
		assert.Positive(t, c["diskBytes"])
		assert.Equal(t, c["bot"] == coworker, c["memoryBytes"].(float64) > 0, "only a running computer uses memory")
	}

	d.computer(t, "reset", coworker)
	assert.Contains(t, d.open(t, coworker, "/"), "Cookies: ()")
	assert.Equal(t, "kept", d.succeed(t, coworker, "cat note"))
}

func (d *deployment) hidesAllElse(t *testing.T) {
	d.open(t, coworker, "/?login=ann")
	theirs := d.succeed(t, otherCoworker, `echo theirs | tee their-file >$TMPDIR/their-file; chmod 777 . $TMPDIR their-file $TMPDIR/their-file
		(echo theirs >/tmp/their-file; echo theirs >/dev/shm/their-file; chmod 777 /tmp/their-file /dev/shm/their-file) 2>&-
		echo $PWD/their-file $TMPDIR/their-file`)
	folders := computers.Folders(filepath.Join(d.dataDir, "computers"))
	profile := folders.Path(computers.Key{Coworker: coworker, Person: db.LocalAdmin}, computers.Browser)
	workspace := folders.Path(computers.Key{Coworker: otherCoworker, Person: db.LocalAdmin}, computers.Shell)

	assert.NotEqual(t, "0", d.succeed(t, coworker, "id -u"))
	for _, path := range append(strings.Fields(theirs), "/tmp/their-file", "/dev/shm/their-file", workspace+"/their-file", d.dataDir+"/key") {
		output, ok := d.run(t, coworker, "cat "+path)
		assert.False(t, ok, "%s: %s", path, output)
	}
	for _, path := range []string{profile, "/profile", workspace, d.dataDir, d.dataDir + "/postgres"} {
		output, _ := d.run(t, coworker, "ls -A "+path+" 2>&-")
		assert.Empty(t, output, path)
	}
	assert.Empty(t, d.succeed(t, coworker, `for fd in /proc/{1,$PPID}/fd/{0..9}; do readlink $fd; done 2>&-; true`), "the link is out of reach")
	processes, _ := d.run(t, coworker, "env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline 2>&- | tr '\\0' ' '")
	assert.NotContains(t, processes, serverSecret)
	assert.NotContains(t, processes, "computer browser")
	assert.NotContains(t, processes, "--demo")
}

// reach sends a word, past the proxy, to each address that follows it, and prints those that it could.
// A compartment with a network of its own draws its ports anew, so its proxy or the sending
// socket itself may have the number of a port outside. Neither is a way out.
const reach = `python3 - %s <<'END'
import os, socket, sys, urllib.parse
proxy = urllib.parse.urlsplit(os.environ['http_proxy'])
for target in sys.argv[1:]:
    kind, _, address = target.partition('=')
    try:
        s = socket.socket(socket.AF_UNIX if kind == 'unix' else socket.AF_INET, socket.SOCK_DGRAM if kind == 'udp' else socket.SOCK_STREAM)
        s.connect(address.replace('@', '\0') if kind == 'unix' else ('127.0.0.1', int(address.split(':')[1])))
        is_own = kind == 'tcp' and s.getpeername() in (s.getsockname(), (proxy.hostname, proxy.port))
        s.send(b'leak')
        if kind != 'udp' and not is_own:
            print(target)
    except OSError:
        pass
END`

// readsRequests has programs reach the server's own 502, which they can only by trusting its authority.
func (d *deployment) readsRequests(t *testing.T) {
	for _, command := range []string{
		"curl -fsS ", "git ls-remote ", "python3 -c 'import sys, urllib.request as r; r.urlopen(sys.argv[1])' ",
	} {
		output, _ := d.run(t, coworker, command+d.untrusted)
		assert.Regexp(t, `(?i)error:? 502`, output, command)
		assert.NotRegexp(t, "(?i)tunnel", output, command)
	}
}

func (d *deployment) hasNoNetwork(t *testing.T) {
	assert.Contains(t, d.succeed(t, coworker, "curl -fsS "+d.site), "Cookies")
	assert.Contains(t, d.succeed(t, coworker, "python3 -c 'import sys, urllib.request as r; print(r.urlopen(sys.argv[1]).read())' "+d.site), "Cookies")
	assert.Equal(t, "403", d.succeed(t, coworker, "curl -s -o /dev/null -w '%{http_code}' "+d.url+"/healthz"))

	udp, err := net.ListenPacket("udp4", "127.0.0.1:0")
	require.NoError(t, err)
	defer udp.Close()
	abstract, err := net.Listen("unix", "@openbot-test-"+rand.Text())
	require.NoError(t, err)
	defer abstract.Close()
	assert.Empty(t, d.succeed(t, coworker, fmt.Sprintf(reach, strings.Join([]string{
		"tcp=" + strings.TrimPrefix(d.site, "http://"), "tcp=" + strings.TrimPrefix(d.url, "http://"), "udp=" + udp.LocalAddr().String(),
		"unix=" + abstract.Addr().String(), "unix=" + d.dataDir + "/postgres/.s.PGSQL.5432",
	}, " "))))
	// Datagrams arrive in order, so the command's would come before this one.
	_, err = udp.WriteTo([]byte("last"), udp.LocalAddr())
	require.NoError(t, err)
	first := make([]byte, 4)
	_, _, err = udp.ReadFrom(first)
	require.NoError(t, err)
	assert.Equal(t, "last", string(first))
}

func (d *deployment) worksWithFiles(t *testing.T) {
	d.succeed(t, coworker, `mkdir -p work/node_modules/a; printf '\xef\xbb\xbfa\r\nb\r\n' >work/notes; chmod 775 work/notes`)
	d.call(t, tool(coworker, "edit_file"), object{"path": "work/notes", "old": "a\nb", "new": "c\nd"})
	assert.Equal(t, "\ufeffc\r\nd\r\n775", d.succeed(t, coworker, "cat work/notes; stat -c %a work/notes"))
	assert.Equal(t, []any{
		object{"path": "work/node_modules", "kind": "folder", "folded": true}, object{"path": "work/notes", "kind": "file", "bytes": 9.0},
	}, d.call(t, tool(coworker, "list_files"), object{"path": "work"})["entries"])

	start := func(command string) any {
		return d.call(t, tool(coworker, "run_command"), object{"command": command, "background": true})["id"]
	}
	fetching, sleeping := start("until [ -e work/go ]; do sleep 0.05; done; curl -fsS "+d.site), start("echo $$ >work/pid; exec sleep 600")
	d.succeed(t, coworker, "until [ -s work/pid ]; do sleep 0.05; done; touch work/go")
	assert.Contains(t, d.call(t, tool(coworker, "job"), object{"id": fetching, "waitMs": 600_000})["stdout"], "Cookies")
	d.succeed(t, coworker, "test -d /proc/$(cat work/pid)")
	assert.Equal(t, "stopped", d.call(t, tool(coworker, "job"), object{"id": sleeping, "stop": true})["status"])
	d.succeed(t, coworker, "while [ -d /proc/$(cat work/pid) ]; do sleep 0.05; done; chmod -R a-w work")

	d.call(t, "POST /api/bots/"+coworker+"/file/rename", object{"path": "work", "to": "done"})
	d.call(t, "DELETE /api/bots/"+coworker+"/file?path=done", nil)
	d.succeed(t, coworker, "! ls -d work && ! ls -d done")
}

func (d *deployment) worksWithDocuments(t *testing.T) {
	d.succeed(t, coworker, `python3 -c 'import docx, openpyxl
letter, book = docx.Document(), openpyxl.Workbook()
letter.add_paragraph("Otters park on Tuesdays.")
letter.save("parking.docx")
book.active.append(["permits", 42])
book.save("parking.xlsx")'`)
	assert.Contains(t, d.call(t, tool(coworker, "read_file"), object{"path": "parking.docx"})["text"], "Otters park")
	assert.Contains(t, d.call(t, tool(coworker, "read_file"), object{"path": "parking.xlsx"})["text"], "permits,42")

	// A source's documents are read in a compartment of the deployment's own.
	letter, err := base64.StdEncoding.DecodeString(d.succeed(t, coworker, "base64 -w0 parking.docx"))
	require.NoError(t, err)
	source := d.call(t, "POST /api/admin/connectors", object{"type": "upload", "name": "Letters", "readers": []string{"all"}})
	d.call(t, fmt.Sprintf("POST /api/admin/connectors/%s/files?name=parking.docx", source["id"]), letter)
	eventually(t, "the letter is found", func() bool {
		found := d.call(t, "POST /api/bots/"+coworker+"/tools/knowledge_search", object{"query": "otters"})
		return strings.Contains(fmt.Sprint(found), "park on Tuesdays")
	})
}

func (d *deployment) containsARunaway(t *testing.T) {
	d.open(t, otherCoworker, "/?login=bystander")
	for _, runaway := range []string{
		fmt.Sprintf(`python3 -c 'import time; held = b"x" * (%d << 20); time.sleep(60); print("unchecked")'`, d.memory),
		`python3 -c 'import os; [os.posix_spawn("/bin/sleep", ["sleep", "60"], {}) for _ in range(3000)]; print("unchecked")'`,
	} {
		// The command may fail, or take its compartment with it.
		_, result := d.try(t, tool(coworker, "run_command"), object{"command": runaway})
		assert.NotContains(t, fmt.Sprint(result["stdout"]), "unchecked")
		if result["ok"] != true {
			assert.Contains(t, result["reason"], "memory")
		}
		assert.Contains(t, d.call(t, tool(otherCoworker, "read"), object{})["text"], "Cookies", "the other computer still has its page")
		assert.Equal(t, "well", d.succeed(t, coworker, "echo well"))
	}
}

func (d *deployment) leavesNothing(t *testing.T) {
	d.computer(t, "stop", otherCoworker)
	stray := "stray-" + rand.Text()
	cycle := func() {
		d.open(t, coworker, "/")
		d.succeed(t, coworker, fmt.Sprintf("setsid bash -c 'exec -a %s sleep 600' >&- 2>&- &", stray))
		d.computer(t, "stop", coworker)
	}
	cycle()
	processes, files := d.footprint()
	for range 50 {
		cycle()
	}
	assert.Empty(t, d.containers())
	processesNow, filesNow := d.footprint()
	assert.ElementsMatch(t, processes, processesNow)
	assert.Less(t, filesNow, files+25, "a descriptor lost in each run would show; the database's pool may grow")
	everyone, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range everyone {
		line, _ := os.ReadFile(file)
		assert.NotContains(t, string(line), stray)
	}
}

// footprint names the server's processes, but for the database's, and counts their descriptors.
func (d *deployment) footprint() (names []string, files int) {
	first := d.pid(d.cmd)
	for _, p := range append(proc.Descendants(first), proc.Process{ID: first}) {
		if name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", p.ID)); len(name) > 0 && string(name) != "postgres\n" {
			open, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", p.ID))
			names = append(names, string(name))
			files += len(open)
		}
	}
	return names, files
}

// coldComputer times a stopped computer's way to its first page.
func coldComputer(b *testing.B, d *deployment) {
	d.open(b, coworker, "/")
	for b.Loop() {
		b.StopTimer()
		d.computer(b, "stop", coworker)
		b.StartTimer()
		d.open(b, coworker, "/")
	}
}
