package scripted

import "openbot/gateway/coworkers/tenant"

// Coworker is the demo's coworker.
var Coworker = tenant.Coworker{
	ID:    "scripted",
	Name:  "Demo",
	Title: "Scripted, no model",
	RoleDescription: "Follows plain steps such as “open practice.test then click News”. " +
		"It is a script and not an AI, but its computer, rules and audit log are the real ones.",
	AvatarSeed: "scripted",
	Endpoint:   "http://" + Host + "/",
}

// Task is a message that the home page offers to send to Coworker.
type Task struct{ Title, About, Text string }

// Tasks are first things to try on the practice site.
var Tasks = []Task{
	{"Place an order", "Watch it fill in a form, and approve the order.", `open practice.test/order
type Front desk into Name
type desk@example.com into Email
select Desk lamp in Product
type 2 into Quantity
type Leave it at reception into Notes
check Express delivery
click Place order
read`},
	{"Approve an action", "A page's script deletes an address, and its request waits for you.",
		`open practice.test/addresses?afresh
click Delete Old warehouse
click Confirm
read`},
	{"Meet a refusal", "It tries to type a password, and a rule stops it.", `open practice.test/signin
type practice into Username
type a guess into Password`},
	{"Read the news", "Follow a link and read the page.", "open practice.test then click News then read"},
	{"Add up a statement", "Download a file, and get its totals back as a workbook.", `open practice.test
click Download statement
run python3 -c "import pandas as pd; ` +
		`pd.read_csv('downloads/statement.csv').groupby('description').amount.sum().to_excel('totals.xlsx')"
give totals.xlsx`},
	{"Sign in with your help", "Take the wheel of its browser, then hand it back.", `open practice.test/signin
ask for help: Please sign in, then hand the browser back. The Help page has the password and the code.
open practice.test/account
read`},
}
