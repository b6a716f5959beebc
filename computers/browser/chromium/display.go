package chromium

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// startDisplay starts a virtual display and returns its name, and a function that ends it.
func startDisplay(ctx context.Context, width, height int) (name string, stop func(), err error) {
	numbers, announce, err := os.Pipe()
	if err != nil {
		return "", nil, err
	}
	defer numbers.Close()
	// The screen has room for the window's own bars. With -terminate, Xvfb ends with its last client.
	screen := fmt.Sprintf("%dx%dx24", width+160, height+200)
	// It listens only on its abstract socket, which needs no /tmp.
	xvfb := exec.Command("Xvfb", "-displayfd", "3", "-screen", "0", screen, "-nolisten", "tcp", "-nolisten", "unix",
		"-terminate", "5")
	xvfb.ExtraFiles = []*os.File{announce}
	var output tail
	xvfb.Stderr = &output
	err = xvfb.Start()
	_ = announce.Close()
	if errors.Is(err, exec.ErrNotFound) {
		return "", nil, errors.New("a full browser needs a virtual display: install xvfb")
	} else if err != nil {
		return "", nil, err
	}
	stop = func() {
		_ = xvfb.Process.Signal(syscall.SIGTERM)
		_ = xvfb.Wait()
	}
	defer context.AfterFunc(ctx, func() { _ = numbers.Close() })()
	var number int
	if _, err := fmt.Fscanln(numbers, &number); err != nil {
		stop()
		return "", nil, fmt.Errorf("the virtual display did not start: %s", &output)
	}
	return fmt.Sprint(":", number), stop, nil
}
