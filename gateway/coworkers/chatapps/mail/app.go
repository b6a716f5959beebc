package mail

import (
	"context"

	"openbot/gateway/coworkers/chatapps"
)

// Name is the app's name, and AddressField the setting that holds the mailbox's address.
const (
	Name         = "mail"
	AddressField = "address"
)

// Trigger starts the routine whose address has the tag, once for each key. It is fault.NotFound if there is none.
type Trigger func(ctx context.Context, tag, key, payload string) error

// App describes mail as a chat app.
func App(network Network, trigger Trigger) chatapps.App {
	return chatapps.App{
		Name:  Name,
		Title: "Mail",
		Steps: []string{
			"Make a mailbox that only coworkers use. Whatever is unread in its inbox is taken and marked as read.",
			"Send it a mail from another domain, and look at that mail's source. Its topmost " +
				"Authentication-Results header must say dmarc=pass. Its first word names the receiving server.",
			"Give a password, or the fields for OAuth: a refresh token for Google, or for Microsoft 365 " +
				"an application with the permissions IMAP.AccessAsApp and SMTP.SendAsApp.",
		},
		Fields: []chatapps.Field{
			{Name: AddressField, Label: "Address", Hint: "Such as coworkers@example.com."},
			{Name: "imap", Label: "IMAP server", Hint: "With its port, such as imap.gmail.com:993."},
			{Name: "smtp", Label: "SMTP server", Hint: "With its port, such as smtp.gmail.com:587."},
			{
				Name: "verifier", Label: "Receiving server's name",
				Hint: "Such as mx.google.com. Microsoft 365 gives none, so write “" + Unnamed + "”.",
			},
			{Name: "username", Label: "Username", Hint: "If it is not the address.", Optional: true},
			{Name: "password", Label: "Password", Secret: true, Optional: true},
			{
				Name: "tokenUrl", Label: "OAuth token address", Optional: true,
				Hint: "https://oauth2.googleapis.com/token, or " +
					"https://login.microsoftonline.com/TENANT/oauth2/v2.0/token.",
			},
			{Name: "clientId", Label: "OAuth client id", Optional: true},
			{Name: "clientSecret", Label: "OAuth client secret", Secret: true, Optional: true},
			{
				Name: "refreshToken", Label: "OAuth refresh token", Secret: true, Optional: true,
				Hint: "For Google, with the scope https://mail.google.com/.",
			},
			{
				Name: "scope", Label: "OAuth scope", Optional: true,
				Hint: "For Microsoft 365, https://outlook.office365.com/.default.",
			},
		},
		Where: func(s chatapps.Settings) string {
			return "to " + s[AddressField] + ", from the address that you want to link"
		},
		Open: func(s chatapps.Settings) (chatapps.Adapter, error) {
			account := Account{
				Address: s[AddressField], IMAP: s["imap"], SMTP: s["smtp"], Verifier: s["verifier"],
				Username: s["username"], Password: s["password"],
				TokenURL: s["tokenUrl"], ClientID: s["clientId"], ClientSecret: s["clientSecret"],
				RefreshToken: s["refreshToken"], Scope: s["scope"],
			}
			if err := account.check(); err != nil {
				return nil, err
			}
			return &adapter{mailbox: mailbox{account, network}, trigger: trigger}, nil
		},
	}
}
