package main

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"openbot/cmd/openbot/internal/config"
	"openbot/cmd/openbot/internal/storage"
	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/vault"
)

type auditCommand struct {
	Export auditExportCommand `cmd:"" help:"Write the audit log as a bundle that can be verified anywhere."`
	Verify auditVerifyCommand `cmd:"" help:"Check a bundle or a signed export, or else the live database."`
	Key    auditKeyCommand    `cmd:"" help:"Print the public key that verifies the audit log."`
	Erase  auditEraseCommand  `cmd:"" help:"Remove a person's content and pictures from the audit log, and keep its proof."`
}

type auditKeyCommand struct {
	Storage config.Storage `embed:""`
}

func (c *auditKeyCommand) Run(ctx context.Context) error {
	return withDeployment(ctx, c.Storage, func(d deployment) error {
		_, err := fmt.Println(d.proof.PublicKey)
		return err
	})
}

type auditExportCommand struct {
	Storage  config.Storage `embed:""`
	File     string         `arg:"" optional:"" help:"A new file to write. Standard output by default."`
	Pictures bool           `help:"Include everyone's pictures."`
}

func (c *auditExportCommand) Run(ctx context.Context) error {
	st, err := storage.Connect(ctx, c.Storage, storage.Mode{})
	if err != nil {
		return err
	}
	defer st.Close()
	// The audit log can be copied with the wrong key too, which is then a root that has signed none of it.
	if err := st.Unlock(ctx); errors.Is(err, vault.ErrWrongKey) {
		st.Root = st.Key
	} else if err != nil {
		return err
	}
	return withAuditLog(ctx, st, func(d deployment) error {
		err := writeNew(c.File, func(out io.Writer) error { return c.write(ctx, d.audit, d.proof, out) })
		if err == nil && c.File != "" && c.File != "-" {
			fmt.Printf("Wrote %s. Check it with:\n  openbot audit verify %[1]s --key %s\n", c.File, d.proof.PublicKey)
		}
		return err
	})
}

func (c *auditExportCommand) write(ctx context.Context, auditLog *audit.Log, proof audit.Proof, out io.Writer) error {
	// A broken audit log is evidence, and the key may be the wrong one: copy it as it is, and add nothing.
	if proof.Stopped {
		fmt.Fprintln(os.Stderr, proof.Problem)
		return auditLog.WriteBundle(ctx, out, c.Pictures)
	}
	format := "a bundle"
	if c.Pictures {
		format += " with everyone's pictures"
	}
	if err := auditLog.RecordExport(ctx, "", format); err != nil {
		return err
	}
	if err := auditLog.Seal(ctx); err != nil {
		return err
	}
	return auditLog.WriteBundle(ctx, out, c.Pictures)
}

type auditVerifyCommand struct {
	Storage    config.Storage `embed:""`
	Bundle     string         `arg:"" optional:"" help:"A signed export, a bundle, or - for a bundle on standard input."`
	Key        string         `help:"The bundle's public key, or a file that holds it."`
	Checkpoint string         `placeholder:"FILE" help:"An earlier checkpoint, all of whose rows must still be there."`
}

func (c *auditVerifyCommand) Run(ctx context.Context) error {
	report, err := c.verify(ctx)
	if err != nil {
		return err
	}
	for _, finding := range report.Findings {
		fmt.Println(finding)
	}
	if report.More {
		fmt.Println("There are more faults than these.")
	}
	if len(report.Findings) > 0 {
		return errors.New("the audit log failed its verification")
	}
	if report.Statement != "" {
		fmt.Printf("The export is as the server signed it:\n\n%s\n", report.Statement)
		fmt.Println("Only a bundle can show that no row was removed from the log before the export.")
		return nil
	}
	fmt.Printf("The audit log is intact. Rows: %d, with content erased: %d. Pictures checked: %d.\n", report.Rows,
		report.Erased, report.Pictures)
	if c.Checkpoint == "" {
		fmt.Println("Only an earlier checkpoint (--checkpoint) can show that no rows were cut off its end.")
	}
	if report.Checkpoint != "" {
		fmt.Print("\nIts latest checkpoint:\n\n", report.Checkpoint)
	}
	return nil
}

func (c *auditVerifyCommand) verify(ctx context.Context) (report audit.Report, err error) {
	var earlier string
	if c.Checkpoint != "" {
		if earlier, err = readShortText(c.Checkpoint); err != nil {
			return report, err
		}
	}
	switch {
	case c.Bundle == "" && c.Key != "":
		return report, errors.New("--key is for a bundle: name one, " +
			"or leave --key out to check the database with its own key")
	case c.Bundle == "":
		err = withDeployment(ctx, c.Storage, func(d deployment) (err error) {
			report, err = d.audit.Verify(ctx, earlier)
			return err
		})
		return report, err
	case c.Key == "":
		return report, errors.New("a bundle needs --key, which `openbot audit key` prints; " +
			"the key inside a bundle proves nothing")
	}
	key, bundle := c.Key, os.Stdin
	if !strings.HasPrefix(key, "openbot-audit+") {
		if key, err = readShortText(key); err != nil {
			return report, fmt.Errorf("--key is neither a public key nor a file that holds one: %w", err)
		}
	}
	if archive, err := zip.OpenReader(c.Bundle); err == nil {
		defer archive.Close()
		if earlier != "" {
			return report, errors.New("--checkpoint is for a bundle: a signed export has only some of the rows")
		}
		return audit.VerifySigned(&archive.Reader, key)
	}
	if c.Bundle != "-" {
		if bundle, err = os.Open(c.Bundle); err != nil {
			return report, err
		}
		defer bundle.Close()
	}
	defer context.AfterFunc(ctx, func() { _ = bundle.Close() })()
	return audit.VerifyBundle(bundle, key, earlier)
}

// readShortText reads a key or a checkpoint, also as PowerShell's > saves it: in UTF-16.
func readShortText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(file, 64<<10), unicode.BOMOverride(transform.Nop)))
	if err == nil && len(text) == 0 {
		err = fmt.Errorf("%s is empty", path)
	}
	return string(text), err
}

type auditEraseCommand struct {
	Storage config.Storage `embed:""`
	Person  string         `arg:"" help:"The person, by email address or id."`
	Yes     bool           `help:"Go ahead. This cannot be undone."`
}

func (c *auditEraseCommand) Run(ctx context.Context) error {
	return withDeployment(ctx, c.Storage, func(d deployment) error {
		id, err := d.AuditPersonFind(ctx, c.Person)
		switch {
		case db.Missing(err):
			return fmt.Errorf("nobody has the email address or id %q", c.Person)
		case err != nil:
			return err
		case d.proof.Stopped:
			return errors.New(d.proof.Problem)
		case !c.Yes:
			return fmt.Errorf("this removes for good the content and pictures of %s from the audit log: "+
				"add --yes to go ahead", c.Person)
		}
		if err := d.audit.Erase(ctx, id, ""); err != nil {
			return err
		}
		fmt.Printf("Erased the content and pictures of %s from the audit log.\n", c.Person)
		return nil
	})
}
