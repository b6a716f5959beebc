package computer

import (
	"cmp"
	"strings"

	"openbot/computers/browser"
	"openbot/db"
	"openbot/gateway/desktop"
	"openbot/gateway/policy"
)

// verbs word each kind of action, before and after it. %s is the element.
var verbs = map[browser.Kind][2]string{
	browser.Back:       {"Go back", "Went back"},
	browser.Read:       {"Read the page", "Read the page"},
	browser.Snapshot:   {"List the controls", "Listed the controls"},
	browser.Click:      {"Click %s", "Clicked %s"},
	browser.Type:       {"Type into %s", "Typed into %s"},
	browser.Scroll:     {"Scroll", "Scrolled"},
	browser.Select:     {"Choose in %s", "Chose in %s"},
	browser.SelectText: {"Select text", "Selected text"},
	browser.Fill:       {"Fill in %s", "Filled in %s"},
	browser.Hover:      {"Point at %s", "Pointed at %s"},
	browser.Drag:       {"Drag %s", "Dragged %s"},
	browser.Upload:     {"Upload to %s", "Uploaded to %s"},
	browser.ListTabs:   {"List the tabs", "Listed the tabs"},
	browser.SwitchTab:  {"Switch tabs", "Switched tabs"},
	browser.CloseTab:   {"Close a tab", "Closed a tab"},
	browser.Answer:     {"Dismiss the dialog", "Dismissed the dialog"},
	browser.Wait:       {"Wait for text", "Waited for text"},
	browser.Screenshot: {"Take a screenshot", "Took a screenshot"},
	browser.SavePDF:    {"Save the page as a PDF", "Saved the page as a PDF"},
}

// describe says an action in one line, before and after. It never repeats what is typed.
func describe(action browser.Action, target browser.Target) (do, did string) {
	var effect browser.Effect
	if len(target.Effects) > 0 {
		effect = target.Effects[0]
	}
	words := verbs[action.Kind]
	switch {
	case action.Kind == browser.Key:
		key := keyName(action.Key, effect.Key)
		words = [2]string{"Press " + key, "Pressed " + key}
	case action.Kind == browser.Answer && action.Accept:
		words = [2]string{"Accept the dialog %s", "Accepted the dialog %s"}
	case action.Kind == browser.Extract:
		what := "the page's " + string(action.Extraction.Content) + " for a file"
		words = [2]string{"Read " + what, "Read " + what}
	case action.Submit:
		words = [2]string{"Type into %s and submit", "Typed into %s and submitted"}
	case action.Ms > 0:
		words = [2]string{"Wait", "Waited"}
	case action.Kind == browser.Click && effect.Key != "":
		words = [2]string{effect.Key + "-click %s", effect.Key + "-clicked %s"}
	case action.Clicks == 2:
		words = [2]string{"Double-click %s", "Double-clicked %s"}
	case action.Button == "right":
		words = [2]string{"Right-click %s", "Right-clicked %s"}
	}
	say := func(verb string) string {
		return strings.Replace(verb, "%s", desktop.NameOf(effect.Element), 1) + desktop.OnHost(effect.URL)
	}
	return say(words[0]), say(words[1])
}

// keyName names a key, as it was given or as the browser read it, only if it types no character.
func keyName(given, read string) string {
	kept := func(key string) string { return (&policy.Facts{Intent: "activate", Key: key}).Redacted().Key }
	if given == " " {
		return "Space"
	}
	return db.Text(cmp.Or(kept(given), kept(read), "a key"), 30)
}
