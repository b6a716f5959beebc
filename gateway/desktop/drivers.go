package desktop

import (
	"context"
	"slices"

	"openbot/db"
)

// drivers says who has the wheel of each computer, from memory.
type drivers struct{ *db.Mirror[[]db.Wheel] }

func newDrivers(ctx context.Context, store *db.Store) (drivers, error) {
	mirror, err := db.NewMirror(ctx, store, "wheels", store.WheelList)
	return drivers{mirror}, err
}

func (d drivers) wheel(key Key) (db.Wheel, bool) {
	wheels := d.Get()
	at := slices.IndexFunc(wheels, func(w db.Wheel) bool {
		return w.CoworkerID == key.Coworker && w.OwnerID == key.Person
	})
	if at < 0 {
		return db.Wheel{}, false
	}
	return wheels[at], true
}

func (d drivers) driven(key Key) bool {
	_, driven := d.wheel(key)
	return driven
}

// control says who drives, as a person sees it. It leaves out their recording.
func (d drivers) control(key Key, person string) Control {
	if wheel, driven := d.wheel(key); driven {
		return Control{Holder: "human", Since: &wheel.Since, Mine: wheel.HolderID == person}
	}
	return Control{Holder: "bot"}
}

// await returns once a person drives the computer or, if driven is false, once nobody does.
func (d drivers) await(ctx context.Context, key Key, driven bool) error {
	for {
		changed := d.Next()
		if d.driven(key) == driven {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-changed:
		}
	}
}
