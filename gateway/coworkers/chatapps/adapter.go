package chatapps

import (
	"context"
	"io"
	"time"

	"openbot/gateway/base/fault"
)

// App is a kind of chat app: how it is set up, what it can do, and how to make its adapter.
type App struct {
	// Name is stored and appears in addresses. Title is what people read.
	Name, Title string
	// Steps tell an administrator what to do at the vendor's, and Fields what to bring back.
	Steps  []string
	Fields []Field
	// Package, if set, makes what the vendor needs from us, such as a manifest.
	Package func(Settings) (Package, error)
	// Where ends the sentence "Send this code …".
	Where func(Settings) string

	// Interactive says that messages can have buttons, and can be replaced. Without it there is no progress,
	// approvals are answered on our pages, and an unlinked sender gets no reply.
	Interactive bool
	// FilesInRooms says that a file can be posted to a shared room.
	FilesInRooms bool
	// MaxText is the most characters of Markdown in one message. Zero is any number.
	MaxText int

	// Open checks the settings and makes an adapter. It does not use the network.
	Open func(Settings) (Adapter, error)
}

// Field is one of an app's settings. A Secret one is kept in the vault, and never shown again.
type Field struct {
	Name, Label, Hint string
	Secret, Optional  bool
}

// Settings are the values of an app's fields, by name.
type Settings map[string]string

// Package is a file for the vendor. The set-up page shows one that is JSON.
type Package struct {
	Label, FileName, MediaType string
	Content                    []byte
}

// Adapter translates between one vendor and this package. An error that a person can mend is a fault.
type Adapter interface {
	// Test tries the settings, and says in a sentence what it reached.
	Test(ctx context.Context) (string, error)
	// Listen passes events to the inbox until ctx ends. It runs on one replica, and again after it fails.
	// It acknowledges an event to the vendor only once Receive has returned nil.
	Listen(ctx context.Context, inbox Inbox) error
	// Send delivers a message and returns the vendor's reference to it. A fault.Invalid is not tried again.
	Send(ctx context.Context, message Outgoing) (ref string, err error)
	// Fetch opens an attachment that came without its Data.
	Fetch(ctx context.Context, attachment Attachment) (io.ReadCloser, error)
}

// Inbox is where an adapter puts what arrives.
type Inbox interface {
	// Receive stores an event durably. One whose ID it has had before is dropped.
	Receive(ctx context.Context, event Event) error
	// Linked reports whether an account belongs to a person.
	Linked(ctx context.Context, account string) (bool, error)
	// Report shows on the set-up page what is wrong with the connection, or with nil that it works.
	Report(ctx context.Context, problem error)
}

// Event is a message to a coworker, or the press of a button. The adapter has verified its Account.
type Event struct {
	// ID is the same each time that the vendor delivers the event.
	ID string
	// Account is the sender's lasting id at the vendor, and AccountName what people know it by.
	Account, AccountName string
	// Conversation is the same for all the messages that belong in one channel.
	Conversation string
	// ReplyTo is the address for answers. Only the adapter reads an address.
	ReplyTo string
	// Direct is the address of a new message to the sender alone. It is needed unless Room is set.
	Direct string
	// Room, if others can read the conversation, is the address of a new message to them all.
	Room, RoomName string

	Text        string
	Attachments []Attachment
	Press       *Press
}

// Attachment is a file that came with a message. Ref is for the adapter's Fetch.
type Attachment struct {
	Name, MediaType, Ref string
	Data                 []byte
}

// Press is the press of a button.
type Press struct {
	// Value is the button's, and Input what was typed beside it.
	Value, Input string
}

// AcceptFile is the Press.Value by which a person agrees to be sent a file, where the vendor asks for that.
// The file is then sent again, with the press's Input as its Consent.
func AcceptFile(id string) string { return pressFile + " " + id }

// Outgoing is a message to send. It has Text, Markdown or a File. Nothing in it may ping anybody or unfurl.
type Outgoing struct {
	// Key is the same for each attempt at one message.
	Key string `json:"-"`
	To  string `json:"-"`
	// Replaces is the reference of a message to replace, or with Remove to delete.
	Replaces string `json:"-"`
	Remove   bool   `json:",omitempty"`

	// Text is shown as it is.
	Text     string `json:",omitempty"`
	Markdown string `json:",omitempty"`
	// Link leads to one of our pages.
	Link string `json:",omitempty"`
	// Input, if set, labels a box in which to type before pressing a button.
	Input   string   `json:",omitempty"`
	Buttons []Button `json:",omitempty"`
	// Files go one to a message if the app is Interactive, and otherwise with the answer.
	Files []File `json:",omitempty"`
}

// Button is a button under a message.
type Button struct {
	Label, Value    string
	Primary, Danger bool
}

// File is a file that a coworker gave. Link is its page here, for a file that the vendor cannot take.
type File struct {
	ID, Name, MediaType, Link string
	Bytes                     int64
	Consent                   string    `json:",omitempty"`
	Content                   io.Reader `json:"-"`
}

// RateLimited is the error of a Send that the vendor wants tried again later.
type RateLimited struct{ Wait time.Duration }

func (r RateLimited) Error() string { return r.Unwrap().Error() }

func (r RateLimited) Unwrap() error {
	return fault.New(fault.TooMany, "The chat app has had too many requests. Try again in %v.", r.Wait)
}
