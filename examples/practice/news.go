package practice

import "net/http"

type article struct{ Slug, Topic, Title, Summary, Body string }

var news = []article{
	{"next-day-delivery", "Delivery", "Express orders now arrive the next day",
		"Order by 16:00 and it is with you before noon.",
		"Express delivery costs $9 for any size of order. Standard delivery stays free and takes three working days."},
	{"desk-lamp", "Products", "The desk lamp is back in stock",
		"The new batch uses a third less power, at the same price.",
		"It costs $39, dims in five steps and has a five-year warranty. " +
			"Orders that were waiting for it have been sent."},
	{"paper-price", "Prices", "Printer paper is 10% cheaper",
		"A box of five reams now costs $27, down from $30.",
		"The paper is fully recycled. The new price applies to every order, with no minimum quantity."},
	{"returns", "Service", "Returns are extended to 60 days",
		"Send back anything unused, with no form to fill in.",
		"Put the order number on the box and we collect it. Refunds appear on the next statement."},
	{"one-time-codes", "Accounts", "Signing in now takes a one-time code",
		"After your password, enter the six digits from your authenticator.",
		"A browser stays signed in for a year, or until you sign out."},
}

func showArticle(w http.ResponseWriter, r *http.Request) {
	for _, a := range news {
		if a.Slug == r.PathValue("slug") {
			render(w, r, http.StatusOK, "article", a.Title, a)
			return
		}
	}
	notFound(w, r)
}
