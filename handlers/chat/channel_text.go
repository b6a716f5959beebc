package chat

import (
	"sync"

	"openbot/db"
	pages "openbot/views/chat"
)

// textCache holds each streaming text that is being sent to a page, so that it is rendered once for all its viewers.
type textCache struct {
	mu   sync.Mutex
	open map[textKey]*sharedText
}

// textKey includes the kind, since a retried answer may put an item of another kind under the same id.
type textKey struct{ id, kind string }

type sharedText struct {
	key   textKey
	pages int

	mu      sync.Mutex
	growing pages.Growing
}

func (t *textCache) hold(key textKey) *sharedText {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.open[key] == nil {
		t.open[key] = &sharedText{key: key}
	}
	t.open[key].pages++
	return t.open[key]
}

func (t *textCache) release(text *sharedText) {
	t.mu.Lock()
	defer t.mu.Unlock()
	text.pages--
	if text.pages == 0 {
		delete(t.open, text.key)
	}
}

// pageTexts is what one page has of each streaming text.
type pageTexts struct {
	all  *textCache
	sent map[string]*sentText
}

type sentText struct {
	pages.Sent
	shared *sharedText
}

// update returns the items that the page needs whole, and then the changes to the texts that grow.
func (p pageTexts) update(items []db.Item) (whole []db.Item, splices []pages.Splice) {
	for _, item := range items {
		key := textKey{item.ID, item.Kind}
		text := p.sent[item.ID]
		grows := pages.Grows(item)
		if !grows || text == nil || text.shared.key != key {
			p.forget(item.ID)
			whole = append(whole, item)
			if !grows {
				continue
			}
			text = &sentText{shared: p.all.hold(key)}
			p.sent[item.ID] = text
		}
		splices = append(splices, text.Update(item.ID, text.shared.render(item)))
	}
	return whole, splices
}

func (t *sharedText) render(item db.Item) pages.Rendered {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.growing.Render(item)
}

func (p pageTexts) forget(id string) {
	if text := p.sent[id]; text != nil {
		p.all.release(text.shared)
		delete(p.sent, id)
	}
}

func (p pageTexts) close() {
	for id := range p.sent {
		p.forget(id)
	}
}
