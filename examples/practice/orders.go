package practice

import (
	"fmt"
	"net/http"
	"net/mail"
	"slices"
	"strconv"
	"strings"
)

const (
	firstNumber = 1001
	expressFee  = 9
)

// prices are in whole dollars.
var prices = map[string]int{
	"Desk lamp": 39, "Monitor stand": 54, "Notebooks": 18, "Office chair": 249, "Printer paper": 27,
}

// Order is an order that was placed.
type Order struct {
	Number               int
	Name, Email, Product string
	Quantity             int
	Notes                string
	Express              bool
}

// Total is the order's price in dollars.
func (o Order) Total() int {
	if o.Express {
		return prices[o.Product]*o.Quantity + expressFee
	}
	return prices[o.Product] * o.Quantity
}

type orderForm struct {
	Order
	Problem string
}

func (orderForm) Prices() map[string]int { return prices }

func (o Order) problem() string {
	_, badEmail := mail.ParseAddress(o.Email)
	switch {
	case o.Name == "":
		return "Enter a name."
	case badEmail != nil:
		return "Enter an email address, such as desk@example.com."
	case prices[o.Product] == 0:
		return "Choose a product."
	case o.Quantity < 1 || o.Quantity > 99:
		return "The quantity must be from 1 to 99."
	case len(o.Name+o.Email+o.Notes) > 4000:
		return "The name, email and notes may be 4,000 characters in all."
	}
	return ""
}

func (s *Site) placeOrder(w http.ResponseWriter, r *http.Request) {
	field := func(name string) string { return strings.TrimSpace(r.PostFormValue(name)) }
	order := Order{
		Name:    field("name"),
		Email:   field("email"),
		Product: field("product"),
		Notes:   field("notes"),
		Express: field("express") != "",
	}
	order.Quantity, _ = strconv.Atoi(field("quantity"))
	problem := order.problem()
	if problem == "" && !s.Place(&order) {
		problem = "The order book is full. Restart the demo to empty it."
	}
	if problem != "" {
		render(w, r, http.StatusUnprocessableEntity, "order", "New order", orderForm{order, problem})
		return
	}
	http.Redirect(w, r, fmt.Sprintf("/orders/%d", order.Number), http.StatusSeeOther)
}

// Place gives an order its number and keeps it, unless the site is full.
func (s *Site) Place(order *Order) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.orders) == maxKept {
		return false
	}
	order.Number = firstNumber + len(s.orders)
	s.orders = append(s.orders, *order)
	return true
}

func (s *Site) showOrder(w http.ResponseWriter, r *http.Request) {
	number, _ := strconv.Atoi(r.PathValue("number"))
	if orders, i := s.Orders(), number-firstNumber; i >= 0 && i < len(orders) {
		render(w, r, http.StatusOK, "confirmation", fmt.Sprintf("Order %d is confirmed", number), orders[i])
		return
	}
	notFound(w, r)
}

func (s *Site) listOrders(w http.ResponseWriter, r *http.Request) {
	orders := s.Orders()
	slices.Reverse(orders)
	render(w, r, http.StatusOK, "orders", "Orders", orders)
}
