package plain

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"openbot/computers"
)

// The user ids of compartments, which fit an engine that maps only 65,536.
const firstUser, userCount = 20_000, 40_000

func isOurs(user int) bool { return user >= firstUser && user < firstUser+userCount }

func credential(user int) *syscall.Credential {
	return &syscall.Credential{Uid: uint32(user), Gid: uint32(user)}
}

// userFor returns the user that owns a lasting folder. A folder that is new, or was
// restored without its owner or with another folder's, is given to an unused one.
func (d *Driver) userFor(home string) (int, error) {
	d.choosing.Lock()
	defer d.choosing.Unlock()
	user := computers.Owner(home)
	if isOurs(user) && (d.homes[user] == "" || d.homes[user] == home) {
		d.homes[user] = home
		return user, nil
	}
	// The kernel counts a user's processes across containers, so deployments should seldom choose alike.
	start := rand.IntN(userCount)
	for i := range userCount {
		user = firstUser + (start+i)%userCount
		if d.homes[user] == "" {
			d.homes[user] = home
			return user, computers.ChownFolder(home, user)
		}
	}
	return 0, fmt.Errorf("this kind of isolation holds at most %d computers: use the docker driver", userCount/2)
}

// addToPasswd names the user for programs that ask who they are. On a read-only system they do without.
func addToPasswd(user int, home string) {
	for file, line := range map[string]string{
		"/etc/passwd": fmt.Sprintf("bot%[1]d:x:%[1]d:%[1]d:Bot:%s:/bin/bash\n", user, home),
		"/etc/group":  fmt.Sprintf("bot%[1]d:x:%[1]d:\n", user),
	} {
		if known, _ := os.ReadFile(file); strings.Contains(string(known), line) {
			continue
		}
		if names, err := os.OpenFile(file, os.O_WRONLY|os.O_APPEND, 0); err == nil {
			_, _ = names.WriteString(line)
			_ = names.Close()
		}
	}
}

// killAll ends every process of a compartment's user. One kill(-1) as that user cannot be outrun by forking.
func killAll(user int) error {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		kill := exec.Command("/bin/sh", "-c", "kill -KILL -1")
		kill.Env = []string{}
		kill.Dir = "/"
		kill.SysProcAttr = &syscall.SysProcAttr{Credential: credential(user)}
		_ = kill.Run() // The count tells whether it worked.
		if _, alive := memoryByUser()[user]; !alive {
			return nil
		}
	}
	return errors.New("some of its processes would not end")
}

// memoryByUser has, for each user with a live process, the resident bytes that no file on disk backs.
func memoryByUser() map[int]int64 {
	memory := map[int]int64{}
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		status := readStatus(process)
		// A process whose first thread has ended looks dead while its others run.
		if status["Threads"] > 1 && status["VmSize"] == 0 {
			threads, _ := filepath.Glob(process + "/task/*")
			for i := 0; i < len(threads) && status["VmSize"] == 0; i++ {
				status = readStatus(threads[i])
			}
		}
		if status["VmSize"] > 0 {
			memory[int(status["Uid"])] += (status["RssAnon"] + status["RssShmem"]) << 10
		}
	}
	return memory
}

func readStatus(process string) map[string]int64 {
	text, _ := os.ReadFile(process + "/status")
	status := map[string]int64{}
	for line := range strings.Lines(string(text)) {
		switch name, value, _ := strings.Cut(line, ":"); name {
		case "Uid", "Threads", "VmSize", "RssAnon", "RssShmem":
			var number int64
			_, _ = fmt.Sscan(value, &number)
			status[name] = number
		}
	}
	return status
}

// memoryCache lets all compartments share one recent reading of memoryByUser.
type memoryCache struct {
	mu     sync.Mutex
	taken  time.Time
	memory map[int]int64
}

func (c *memoryCache) of(user int) int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.taken) > watchEvery/2 {
		c.memory = memoryByUser()
		c.taken = time.Now()
	}
	return c.memory[user]
}
