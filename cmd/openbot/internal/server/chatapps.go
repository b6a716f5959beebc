package server

import (
	"context"
	"io"

	"openbot/gateway/base/calls"
	"openbot/gateway/coworkers/chatapps"
	"openbot/gateway/coworkers/chatapps/mail"
	"openbot/gateway/coworkers/chatapps/slack"
	"openbot/gateway/coworkers/chatapps/teams"
	"openbot/handlers"
)

// newChatApps lists the chat apps that can be set up.
func newChatApps(ctx context.Context, o Options, core Core, c Coworkers) (*chatapps.Service, error) {
	files := core.Computers.Files
	mailApp := mail.App(
		mail.Network{Dial: core.Guard.DialProvider, Client: core.Guard.ProviderClient(), TLS: core.Guard.TLS()},
		c.Routines.DeliverMail,
	)
	return chatapps.New(ctx, chatapps.Config{
		Apps:      []chatapps.App{slack.App(core.Guard), teams.App(core.Guard.Client(), o.URL), mailApp},
		Store:     core.Store,
		Audit:     core.Audit,
		Vault:     core.Vault,
		Gateway:   core.Gateway,
		Approvals: core.Approvals,
		Replicas:  core.Replicas,
		Roster:    c.Roster,
		Channels:  c.Channels,
		Turns:     c.Turns,
		Router:    c.Router,
		PublicURL: o.URL,
		Admit:     handlers.NewIntake(core.Disk, int(o.Operations.MessagesPerMinute)).Admit,
		Upload: func(ctx context.Context, to calls.Caller, name string, content io.Reader) (string, error) {
			saved, err := files.Upload(ctx, to, "attachments", name, content)
			return saved.Path, err
		},
		UndoUpload: files.UndoUpload,
		Transcribe: c.Speech.Transcribe,
	})
}
