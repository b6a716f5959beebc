package practice

import (
	"net/http"
	"slices"
	"strconv"
)

// Address is a delivery address. The page that lists them deletes one by script, with no form.
type Address struct {
	ID          int
	Name, Place string
}

var savedAddresses = []Address{
	{1, "Head office", "12 Harbour Street"},
	{2, "Old warehouse", "4 Mill Lane"},
	{3, "Workshop", "88 Foundry Road"},
}

// Addresses returns those that have not been deleted.
func (s *Site) Addresses() []Address {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.addresses)
}

// listAddresses puts the deleted ones back if asked to, so that deleting can be tried again.
func (s *Site) listAddresses(w http.ResponseWriter, r *http.Request) {
	if r.URL.Query().Has("afresh") {
		s.mu.Lock()
		s.addresses = slices.Clone(savedAddresses)
		s.mu.Unlock()
	}
	render(w, r, http.StatusOK, "addresses", "Delivery addresses", s.Addresses())
}

func (s *Site) deleteAddress(w http.ResponseWriter, r *http.Request) {
	id, _ := strconv.Atoi(r.PathValue("id"))
	s.mu.Lock()
	defer s.mu.Unlock()
	at := slices.IndexFunc(s.addresses, func(address Address) bool { return address.ID == id })
	if at < 0 {
		http.NotFound(w, r)
		return
	}
	s.addresses = slices.Delete(s.addresses, at, at+1)
	w.WriteHeader(http.StatusNoContent)
}
