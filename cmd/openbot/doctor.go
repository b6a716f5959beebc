package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"golang.org/x/sys/unix"

	"openbot/cmd/openbot/internal/config"
	"openbot/cmd/openbot/internal/storage"
	"openbot/cmd/openbot/internal/system"
	"openbot/computers"
	"openbot/computers/browser"
	"openbot/computers/browser/writes"
	"openbot/computers/link"
	"openbot/computers/shell"
	"openbot/computers/shell/toolkit"
	"openbot/db/embedded"
	"openbot/gateway/policy"
)

type doctorCommand struct {
	Settings config.Settings `embed:""`
}

// Run tries each thing that the server needs, for real, in a scratch folder.
func (c *doctorCommand) Run(ctx context.Context) error {
	s, failed := c.Settings, 0
	report := func(what, found string, err error) bool {
		if err != nil {
			failed++
			fmt.Printf("✗ %-12s %v\n", what, err)
		} else {
			fmt.Printf("✓ %-12s %s\n", what, found)
		}
		return err == nil
	}
	report("Settings", "no mistake found", checkSettings(s))
	dir, err := s.Storage.Folder()
	if err == nil {
		err = writable(dir)
	}
	report("Data folder", dir, err)
	found, err := tryDatabase(ctx, s.Storage)
	report("PostgreSQL", found, err)

	// The other drivers find it in their image.
	if runtime.GOOS == "linux" && (s.Driver.Name == "auto" || s.Driver.Name == "local") {
		program, err := computers.FindProgram()
		report("Computers", program, err)
	}

	scratch, err := os.MkdirTemp("", "openbot-doctor-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	// The id never changes, so that one trial clears away what another has left.
	driver, _, err := storage.ChooseDriver(ctx, s, "trial", scratch)
	if report("Driver", isolationOf(driver), err) {
		t := trial{driver, s.Computers.Compartment(nil, 0)}
		report("Shell", "runs a command, confined", t.run(ctx, computers.Shell, tryShell("true", "a command failed")))
		report("PDF text", "pdftotext is there", t.run(ctx, computers.Shell,
			tryShell("command -v pdftotext", "Coworkers cannot read PDF files: install poppler-utils")))
		report("Toolkit", "reads scans, and makes office files", t.run(ctx, computers.Shell, tryShell(toolkit.Check,
			"Coworkers cannot read or make most office files: install Tesseract, bsdtar and pip, then run "+
				"toolkit/install-toolkit of the archive, or make install")))
		report("Browser", "starts, confined", t.run(ctx, computers.Browser, tryBrowser))
	}
	if failed == 0 {
		return nil
	}
	if needs := system.Missing(s, s.Driver.Name); len(needs) > 0 {
		return errors.New(system.HowToInstall(needs))
	}
	if s.Driver.Name == "kube" {
		return fmt.Errorf("%d of these need mending; docs/kubernetes.md says what the cluster and the image must have",
			failed)
	}
	return fmt.Errorf("%d of these need mending", failed)
}

func checkSettings(s config.Settings) error {
	_, tenantErr := s.Agents.LoadTenant()
	_, networkErr := s.Network.Egress(nil)
	var policyErr error
	if s.Rules.Policy != "" {
		if _, err := policy.Load([]byte(s.Rules.Policy)); err != nil {
			policyErr = fmt.Errorf("AGENT_COMPUTER_POLICY: %w", err)
		}
	}
	return errors.Join(s.Check(), tenantErr, networkErr, policyErr)
}

// writable checks the folder, or the nearest above it that exists.
func writable(dir string) error {
	if _, err := os.Stat(dir); errors.Is(err, os.ErrNotExist) {
		return writable(filepath.Dir(dir))
	}
	if err := unix.Access(dir, unix.W_OK); err != nil {
		return fmt.Errorf("%s: %w; set OPENBOT_DATA_DIR to a folder of yours", dir, err)
	}
	return nil
}

func tryDatabase(ctx context.Context, s config.Storage) (string, error) {
	if s.DatabaseURL == "" {
		return embedded.FindPostgres("")
	}
	st, err := storage.Open(ctx, s, storage.Mode{})
	if err == nil {
		st.Close()
	}
	return "DATABASE_URL answers", err
}

func isolationOf(driver computers.Driver) string {
	if driver == nil {
		return ""
	}
	return driver.Isolation()
}

// trial runs a temporary computer that may reach nothing.
type trial struct {
	driver   computers.Driver
	settings computers.Settings
}

func (trial) Dial(context.Context, computers.Key, computers.Part, string) (net.Conn, error) {
	return nil, link.Errorf(link.Refused, "this computer is only being tried")
}

func (trial) Admit(context.Context, computers.Key, *writes.Paused) {}

func (trial) Judge(context.Context, computers.Key, browser.Load) browser.Verdict {
	return browser.Verdict{Reason: "this computer is only being tried"}
}

func (t trial) run(ctx context.Context, part computers.Part, use func(context.Context, *link.Conn) error) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute) // A pod may have to wait for its volume and its image.
	defer cancel()
	key := computers.Key{Coworker: "doctor"}
	supervisor := computers.New(computers.Config{Driver: t.driver, Gate: t,
		Settings: func(context.Context, computers.Key, computers.Part) (computers.Settings, error) {
			return t.settings, nil
		}})
	defer func() { _ = t.driver.Wipe(context.WithoutCancel(ctx), key, part) }()
	defer supervisor.Close()
	conn, release, err := supervisor.Use(ctx, key, part)
	if err != nil {
		return err
	}
	defer release()
	if err = use(ctx, conn); errors.Is(err, link.ErrBroken) {
		return errors.New(supervisor.Cause(conn))
	}
	return err
}

func tryShell(line, otherwise string) func(context.Context, *link.Conn) error {
	return func(ctx context.Context, conn *link.Conn) error {
		exit, err := shell.Run.Call(ctx, conn, shell.Command{Line: line})
		if err == nil && exit.Code != 0 {
			return errors.New(otherwise + exit.Stderr)
		}
		return err
	}
}

func tryBrowser(ctx context.Context, conn *link.Conn) error {
	request := browser.Request{
		Action:   browser.Action{Kind: browser.Navigate, URL: "http://doctor.invalid/"},
		Thread:   "doctor",
		FirstRef: 1,
	}
	// Only a browser that runs gets as far as being refused the page.
	if _, err := browser.Perform.Call(ctx, conn, request); link.CodeOf(err) != link.Refused {
		return err
	}
	return nil
}
