package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"openbot/cmd/openbot/internal/config"
	"openbot/computers"
	"openbot/db"
	"openbot/gateway/people/erasure"
)

type personCommand struct {
	Export personExportCommand `cmd:"" help:"Write all that is held of a person to a ZIP file."`
	Erase  personEraseCommand  `cmd:"" help:"Destroy all that is held of a removed person, and keep the audit log's proof."`
}

type personScope struct {
	In     config.Deployment `embed:""`
	Person string            `arg:"" help:"The person, by email address or id."`
}

func (s personScope) with(ctx context.Context, work func(erasure.Service, db.Person) error) error {
	return withComputers(ctx, s.In, func(d deployment, driver computers.Driver) error {
		var person db.Person
		id, err := d.AuditPersonFind(ctx, s.Person)
		if err == nil {
			person, err = d.PersonGet(ctx, id)
		}
		if db.Missing(err) {
			return fmt.Errorf("nobody has the email address or id %q", s.Person)
		} else if err != nil {
			return err
		}
		return work(erasure.Service{Store: d.Store, Audit: d.audit, Driver: driver}, person)
	})
}

type personExportCommand struct {
	Scope personScope `embed:""`
	File  string      `arg:"" help:"A new file to write, or - for standard output."`
}

func (c *personExportCommand) Run(ctx context.Context) error {
	return c.Scope.with(ctx, func(people erasure.Service, person db.Person) error {
		if err := writeNew(c.File, func(out io.Writer) error { return people.Export(ctx, person, out) }); err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "Exported all that is held of %s, but for stored secrets. "+
			"The browsers' profiles hold their cookies, so guard the file.\n", person.Email)
		return nil
	})
}

type personEraseCommand struct {
	Scope personScope `embed:""`
	Yes   bool        `help:"Go ahead. This cannot be undone."`
}

func (c *personEraseCommand) Run(ctx context.Context) error {
	return c.Scope.with(ctx, func(people erasure.Service, person db.Person) error {
		if !c.Yes {
			return fmt.Errorf("this destroys for good the conversations, files, logins and audit log content of %s: "+
				"add --yes to go ahead", person.Email)
		}
		if err := people.Erase(ctx, person); err != nil {
			return err
		}
		fmt.Printf("Erased %s. The audit log keeps their rows without content, under the id %s. "+
			"Earlier backups still hold everything.\n", person.Email, person.ID)
		return nil
	})
}
