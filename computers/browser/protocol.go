// Package browser is what runs in a computer's browser compartment: Chromium, a
// set of tabs for each thread, and the calls by which the server sees and uses
// them. It knows no policy. It says what an action would do (Inspect), does it
// if that still holds (Perform), and asks the server about every document (Judge) and every
// request that can change something (package writes).
package browser

import "openbot/computers/link"

// The calls that the server makes.
const (
	// Inspect resolves an action against the live page, or by what the page script has sent of it since it last
	// changed. It changes nothing, and does not start a tab.
	Inspect link.Method[Request, Target] = "browser.inspect"
	// Perform acts, waits for the consequences and reports them. It fails as
	// link.Stale or link.Overtaken unless Inspect would still give the effects in Request.Judged,
	// which a Navigate does not need. A load that is refused in mid-action is a note, not an error.
	Perform link.Method[Request, Outcome] = "browser.perform"
	// Stage takes a file for an upload: after the answer the caller writes File.Bytes
	// bytes, and reads a further, empty answer. The first answer is the file's id.
	Stage link.Method[File, string] = "browser.stage"
	// Take streams a finished download by id, and then forgets it.
	Take link.Method[string, File] = "browser.take"
	// Discard forgets a download or a staged file by id.
	Discard link.Method[string, struct{}] = "browser.discard"
	// Expect says that a thread is likely to open a page soon. If it has no tab, one is made ready.
	Expect link.Method[string, struct{}] = "browser.expect"
	// Leave closes the tabs of a thread that is over, and forgets it.
	Leave link.Method[string, struct{}] = "browser.leave"
)

// Judge is the browser's call to the server, before a document is requested and
// before a frame is read or used at a URL that was not judged in this Request.Epoch.
// The URL of a Navigate action is already judged, and is not asked about again.
const Judge link.Method[Load, Verdict] = "browser.judge"

// InUse is the browser's call to the server before it closes tabs to make room. Of the
// given threads, it answers those that are at work or wait for a person, whose tabs are kept.
const InUse link.Method[[]string, []string] = "browser.in_use"

// Load is a document that a thread's tab is about to request, or already shows.
type Load struct {
	Thread string
	URL    string
	Masked string `json:",omitempty"` // if URL holds a secret, what may be recorded in its place
	Shown  bool   // reached without a request that was judged: pushState, or under an older policy
	// Submit is set if a script sends a form by GET, in answer to a gesture that was judged as not
	// submitting. It is that gesture as it has turned out, and must pass as well as the URL.
	Submit *Effect `json:",omitempty"`
}

// Verdict answers a Load.
type Verdict struct {
	Allowed bool
	Reason  string
}

// Kind is the kind of an Action.
type Kind string

// The kinds of action, with the fields of Action that each uses.
const (
	Navigate   Kind = "navigate"   // URL
	Back       Kind = "back"       //
	Read       Kind = "read"       // Query, Offset, Addresses; Ref, for one control or scroll box with nothing cut
	Snapshot   Kind = "snapshot"   // Query, Offset
	Click      Kind = "click"      // Ref or At; Button, Clicks, Modifiers
	Type       Kind = "type"       // Ref, or else the focused element; Text, Mode, Submit, Secret
	Key        Kind = "key"        // Key, such as "Enter" or "Control+a"; Ref, or else the focused element
	Scroll     Kind = "scroll"     // DeltaX, DeltaY; Ref, or else the page
	Select     Kind = "select"     // Ref, Values
	Fill       Kind = "fill"       // Ref, Values: sets a field of any kind; "true" or "false" for a checkbox
	Hover      Kind = "hover"      // Ref or At
	Drag       Kind = "drag"       // Ref or At; ToRef or ToAt; Modifiers
	Upload     Kind = "upload"     // Ref, Values: the ids of staged files
	ListTabs   Kind = "list_tabs"  //
	SwitchTab  Kind = "switch_tab" // Tab
	CloseTab   Kind = "close_tab"  // Tab, or else the active one
	Answer     Kind = "answer"     // Accept, Text: answers the open dialog
	Wait       Kind = "wait"       // Text, Gone, TimeoutMs; or Ms
	Screenshot Kind = "screenshot" // Area, Offset, Labels; Ref, an element that is marked if it is not the Area
	SavePDF    Kind = "save_pdf"   // the result is a download
	// Extract reads data for a file, which is a download unless Outcome.MorePages is set.
	Extract Kind = "extract" // Extraction; Ref or Query, to say of what
)

// Area is what a screenshot shows, if not the viewport.
type Area string

// The areas.
const (
	WholePage  Area = "page"
	OneElement Area = "element"
)

// Content is what an Extract reads.
type Content string

// The contents. A table and links are written as CSV.
const (
	TableContent Content = "table"
	TextContent  Content = "text"
	LinksContent Content = "links"
)

// NextPageRef stands for the ref of the pager that the thread's last Extract found.
const NextPageRef = "next-page"

// Extraction is one page's part in reading data for a file. Between two pages the caller clicks NextPageRef.
type Extraction struct {
	Content Content
	// Next is the control that leads to the next page, if further pages are wanted.
	Next string `json:",omitempty"`
	// Continues adds to what the thread's last Extract read.
	Continues bool `json:",omitempty"`
	// Abandoned says why the next page could not be opened. The file is then made of the pages before.
	Abandoned string `json:",omitempty"`
}

// SelectText selects Text in the element of Ref, or else in the page. Nth says which, if it is there several times.
const SelectText Kind = "select_text"

// Authenticate answers the active tab's request for HTTP authentication, with Username and the password in Values.
const Authenticate Kind = "authenticate"

// Mode says where typed text goes.
type Mode string

// The modes of typing. Replace is the default with a Ref, and Insert without.
const (
	Replace Mode = "replace"
	Append  Mode = "append"
	Insert  Mode = "insert" // at the cursor, or in place of the selection
)

// Resume is the kind of action that follows an Outcome.Held, once the requests have been sent.
// It waits for what they lead to, and gives the report that was put off.
const Resume Kind = "resume"

// Action is one thing to do in a thread's active tab.
type Action struct {
	Kind      Kind
	URL       string   `json:",omitempty"`
	NewTab    bool     `json:",omitempty"` // with Navigate
	Ref       string   `json:",omitempty"`
	ToRef     string   `json:",omitempty"`
	At        *Point   `json:",omitempty"`
	Button    string   `json:",omitempty"` // "left" (or empty), "right", "middle"
	Clicks    int      `json:",omitempty"`
	Text      string   `json:",omitempty"`
	Submit    bool     `json:",omitempty"`
	Secret    bool     `json:",omitempty"` // Text must never come back in text, pictures or errors
	Key       string   `json:",omitempty"`
	Values    []string `json:",omitempty"`
	DeltaX    float64  `json:",omitempty"`
	DeltaY    float64  `json:",omitempty"`
	Tab       int      `json:",omitempty"`
	Accept    bool     `json:",omitempty"`
	Gone      bool     `json:",omitempty"`
	TimeoutMs int      `json:",omitempty"`
	Query     string   `json:",omitempty"`
	Offset    int      `json:",omitempty"`
	// Addresses has links show where they lead.
	Addresses bool `json:",omitempty"`
	// Area is what a screenshot shows, and Labels draws the refs on it.
	Area       Area       `json:",omitempty"`
	Labels     bool       `json:",omitempty"`
	Extraction Extraction `json:",omitzero"`

	ToAt      *Point   `json:",omitempty"`
	Modifiers []string `json:",omitempty"` // the keys that are held, such as "Control"
	Mode      Mode     `json:",omitempty"`
	Username  string   `json:",omitempty"`
	Nth       int      `json:",omitempty"` // from 1
	Ms        int      `json:",omitempty"`
	// Part is for the browser's own steps. It names what Ref has opened: its "editor" or its "search" field.
	Part string `json:",omitempty"`
	// Exact is set if an option must be named in full, as it must when Ref is a Spot.
	Exact bool `json:",omitempty"`
	// Describe asks Inspect for Target.Sighting.
	Describe bool `json:",omitempty"`
	// Quiet puts off the report of changes: the next action that is not quiet reports them too.
	Quiet bool `json:",omitempty"`
	// Checked has a quiet action note what is amiss with the page, and its alerts.
	Checked bool `json:",omitempty"`
	// Changes has a Read give the report that quiet actions have put off. It leaves downloads for the next action.
	Changes bool `json:",omitempty"`
	// Brief abridges the navigation that a new page has in common with the last, and controls that are all alike.
	Brief bool `json:",omitempty"`
}

// Point is a place in the viewport, in CSS pixels.
type Point struct{ X, Y float64 }

// Request is an action and whose it is.
type Request struct {
	Action
	Thread string
	// FirstRef is the lowest number that a new ref of this thread may have. With
	// Outcome.NextRef it keeps a ref from ever naming two elements, across restarts.
	FirstRef int
	// Epoch changes with the policy.
	Epoch  int64
	Judged []Effect `json:",omitempty"`
	// Gesture is the server's number for the action, if the requests that follow are put down to it.
	Gesture int64 `json:",omitempty"`
	// Holding is set if an earlier action of the same call was Held, so that this one's report is put off too.
	Holding bool   `json:",omitempty"`
	Locale  Locale `json:",omitzero"`
}

// Locale is the time zone and the languages that a thread's pages see. Either may be empty.
type Locale struct {
	Zone      string // such as "Europe/Paris"
	Languages string // tags parted by commas, the preferred one first
}

// Target is what an action would do.
type Target struct {
	URL     string // of the tab; empty if the thread has none
	Effects []Effect
	// Sends is what the form would send, if the action submits one. Passwords and secrets are masked.
	Sends []Field `json:",omitempty"`
	// Inputs are the text fields around the element, if the action types or submits.
	Inputs Inputs `json:",omitzero"`
	// Sighting is the control, if the action asked for it and falls on one.
	Sighting *Sighting `json:",omitempty"`
	// ToSighting is the same for the end of a drag.
	ToSighting *Sighting `json:",omitempty"`
	// Surroundings are those of the control that the action uses.
	Surroundings Surroundings `json:",omitzero"`
	// Socket is set if the page has opened a WebSocket, over which it could act with no request to hold.
	Socket bool `json:",omitempty"`
}

// Surroundings are the evidence, beyond its name, of what a control does: the names of its
// pictures in the markup, the text of the dialog around it, and the text of its row.
type Surroundings struct{ Icon, Dialog, Row string }

// Effect is one consequence of an action, for the policy to judge. Every action
// has at least one; typing with Submit has two. Effects are comparable with ==.
type Effect struct {
	Intent  string // "navigate", "read", "activate", "type" or "upload"
	URL     string // of the frame acted on, or the destination; a frame with no URL of its own has its parent's
	Key     string
	Element Facts
	Form    Form
}

// Facts describe the element that an effect falls on.
type Facts struct{ Ref, Role, Name, Type, Href, Autocomplete string }

// Form describes the element's form, as the submitting button's own attributes amend it.
type Form struct {
	Submits bool
	Action  string
	Method  string // "get", "post" or "dialog"
}

// Inputs are the values of a form's text fields in order, for finding a number that is spread over several.
// A secret or a long value is masked.
type Inputs struct {
	Values []string
	At     int // the index of the field that the action falls on, or -1
}

// Field is one labelled value of a form.
type Field struct{ Label, Value string }

// Outcome is what an action brought about.
type Outcome struct {
	URL, Title string
	// Text is the page in reading order with its controls inline, or only what changed in it.
	Text       string
	NewPage    bool      `json:",omitempty"` // Text is the page and not a change
	Elements   []Element `json:",omitempty"` // from Snapshot
	NextOffset int       `json:",omitempty"` // if Text or Elements is cut, the Offset of the rest
	Outline    []string  `json:",omitempty"` // with a long page's first part, what the others hold
	Cut        bool      `json:",omitempty"` // a value, a list or a picture is there in part, or the page arrived in part
	MorePages  bool      `json:",omitempty"` // from Extract: a further page follows
	NextRef    int
	// Sources are the URLs of the frames that Text, Elements or Picture drew on.
	Sources   []string `json:",omitempty"`
	Tabs      []Tab    `json:",omitempty"` // from the tab actions, and whenever the set of tabs changed
	Dialog    *Dialog  `json:",omitempty"`
	Downloads []File   `json:",omitempty"` // finished since the thread's last outcome
	Copied    string   `json:",omitempty"` // what a page put on the clipboard
	Picture   []byte   `json:",omitempty"` // JPEG
	// Notes tell the model what else it should know, such as a request that failed.
	Notes []string `json:",omitempty"`
	// Held is set, and all else is left for a Resume, if a request has been held for a person meanwhile.
	Held bool `json:",omitempty"`
	// Setback is the gravest thing that the notes tell of, for a caller that reads no words.
	Setback Setback `json:",omitempty"`
}

// Setback is a way in which an action was carried out and still fell short.
type Setback int

// The setbacks, from the mildest.
const (
	NoEffect    Setback = iota + 1 // no option was picked, a form was not sent, or the control needs another action
	Unanswered                     // a request that the action sent has no answer yet
	Miscarried                     // a page, a request or a download did not come as it should
	PageRefused                    // the server did not let the next page load
)

// Element is a control in a snapshot.
type Element struct {
	Ref      string   `json:"ref"`
	Role     string   `json:"role"`
	Name     string   `json:"name"`
	Value    string   `json:"value,omitempty"`
	Disabled bool     `json:"disabled,omitempty"`
	Checked  *bool    `json:"checked,omitempty"`
	Options  []string `json:"options,omitempty"` // of a native select
	Cut      string   `json:"cut,omitempty"`     // if Value or Options is cut, how to get the rest
}

// Tab is one of a thread's tabs. Its id lasts as long as it does.
type Tab struct {
	ID     int    `json:"id"`
	URL    string `json:"url"`
	Title  string `json:"title"`
	Active bool   `json:"active,omitempty"`
}

// Dialog is an alert, confirm, prompt or beforeunload that waits for an answer.
type Dialog struct {
	Type    string `json:"type"`
	Message string `json:"message"`
	Default string `json:"default,omitempty"` // what a prompt answers if it is accepted with no text
}

// File is a download or a file to upload. Name comes from a page and is not a safe path.
type File struct {
	ID    string
	Name  string
	URL   string
	Bytes int64
}
