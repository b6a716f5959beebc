package builtin

import (
	"slices"
	"strings"

	"openbot/gateway/coworkers/agui"
)

// maxUnfolded limits what old results add to each request, however large the context, since tokens cost money.
const maxUnfolded = 80_000 * token

// folding is how a history fits a context. The exchanges before dropped are left out, those before
// folded are shortened, and the rest are whole.
type folding struct {
	all             []exchange
	dropped, folded int
	// request is the index of the person's last dropped message, or -1. It is kept, since it may state the task.
	request int
	room    int
}

// fold fits a history into room. It replays the history an exchange at a time and frees a lot at once when
// room runs out. It therefore needs no stored state, and most prompts begin with the whole of the previous one,
// which a provider's cache needs.
func fold(history []agui.Message, room int) folding {
	f := folding{all: exchanges(history, room), request: -1, room: room}
	var kept, stubs, whole, saving int
	for i, e := range f.all {
		whole += e.whole
		saving += e.whole - e.folded
		if kept+stubs+whole <= room && saving <= maxUnfolded {
			continue
		}
		for ; f.folded < i && whole > min(room, maxUnfolded)/4; f.folded++ {
			old := f.all[f.folded]
			stubs += old.folded
			whole -= old.whole
			saving -= old.whole - old.folded
		}
		if stubs <= room/3 && kept+stubs+whole <= room {
			continue
		}
		for ; f.dropped < f.folded && (stubs > room/6 || kept+stubs+whole > room*3/4); f.dropped++ {
			stubs -= f.all[f.dropped].folded
			kept = f.noteRoom()
			if f.all[f.dropped].request {
				f.request = f.dropped
			}
			if f.request >= 0 {
				kept += f.all[f.request].folded
			}
		}
	}
	return f
}

func (f folding) noteRoom() int { return f.room / 10 }

// settled returns the messages that change only when more is dropped or folded.
func (f folding) settled() (messages []agui.Message) {
	if f.dropped > 0 {
		messages = append(messages, agui.Message{Role: agui.RoleUser, Content: f.note()})
	}
	if f.request >= 0 {
		messages = append(messages, f.all[f.request].shown(true)...)
	}
	for _, e := range f.all[f.dropped:f.folded] {
		messages = append(messages, e.shown(true)...)
	}
	return messages
}

func (f folding) recent() (messages []agui.Message) {
	for _, e := range f.all[f.folded:] {
		messages = append(messages, e.shown(false)...)
	}
	return messages
}

const (
	droppedNote = "[Earlier parts are left out, perhaps steps of this task too. " +
		"Check what is done before you repeat an action.]"
	recallNote = "\n[Before, the person wrote:]"
	recalled   = 60 * token
)

// note replaces the dropped exchanges. It quotes the start of as many of the person's latest messages as fit.
func (f folding) note() string {
	var lines []string
	left := f.noteRoom() - framing - weigh(droppedNote+recallNote)
	for _, e := range slices.Backward(f.all[:max(f.request, 0)]) {
		if !e.request {
			continue
		}
		line := "\n- " + strings.Join(strings.Fields(clip(e.messages[len(e.messages)-1].Content, recalled, " … ")), " ")
		left -= weigh(line)
		if left < 0 {
			break
		}
		lines = append(lines, line)
	}
	slices.Reverse(lines)
	if len(lines) == 0 {
		return head(droppedNote, f.noteRoom()-framing)
	}
	return droppedNote + recallNote + strings.Join(lines, "")
}
