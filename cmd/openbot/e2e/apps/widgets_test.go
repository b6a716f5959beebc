//go:build apps

package apps

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// startWidgets serves the pages in testdata/widgets. Each loads a widget's data from /data/NAME, and saves it there.
func startWidgets(t *testing.T) api {
	var data sync.Map
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServer(http.Dir("testdata/widgets")))
	mux.Handle("GET /npm/", http.StripPrefix("/npm", http.FileServer(http.Dir(installed(t, "npm/node_modules")))))
	mux.HandleFunc("GET /depots", listDepots)
	mux.HandleFunc("GET /data/{name}", func(w http.ResponseWriter, r *http.Request) {
		saved, _ := data.Load(r.PathValue("name"))
		_ = json.NewEncoder(w).Encode(saved)
	})
	mux.HandleFunc("POST /data/{name}", func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		data.Store(r.PathValue("name"), json.RawMessage(body))
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return api{url: server.URL}
}

// listDepots answers Select2's search among 300 depots, 20 to a page.
func listDepots(w http.ResponseWriter, r *http.Request) {
	const pageSize = 20
	found := []object{}
	for n := 1; n <= 300; n++ {
		name := fmt.Sprintf("Depot %03d", n)
		if strings.Contains(strings.ToLower(name), strings.ToLower(r.FormValue("q"))) {
			found = append(found, object{"id": n, "text": name})
		}
	}
	page, _ := strconv.Atoi(r.FormValue("page"))
	from := min(max(page-1, 0)*pageSize, len(found))
	to := min(from+pageSize, len(found))
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(object{"results": found[from:to], "pagination": object{"more": to < len(found)}})
}

// expectSaved waits until a page has saved this under a name.
func expectSaved[T any](t *testing.T, server api, name string, want T) {
	t.Helper()
	expect(t, want, func() T { return decode[T](t, server.get(t, "/data/"+name)) })
}

type invoice struct {
	Number   string `json:"number"`
	Customer string `json:"customer"`
	Amount   int    `json:"amount"`
	Paid     bool   `json:"paid"`
}

// newInvoices stores 200 invoices, of which the grid draws about 20 at a time.
func newInvoices(t *testing.T, server api) []invoice {
	customers := []string{"Northern Mills", "Harbour Foods", "Valley Print", "City Glass", "Hill Farm"}
	var invoices []invoice
	for n := 1; n <= 200; n++ {
		number := fmt.Sprintf("INV-%03d", n)
		invoices = append(invoices, invoice{Number: number, Customer: customers[n%5], Amount: 100 + 7*n})
	}
	server.post(t, "/data/invoices", invoices)
	return invoices
}

type stockItem struct {
	Item  string `json:"item"`
	Count int    `json:"count"`
	Room  string `json:"room"`
}

func newStock(t *testing.T, server api) []stockItem {
	var stock []stockItem
	for n := 1; n <= 120; n++ {
		stock = append(stock, stockItem{Item: fmt.Sprintf("Part %03d", n), Count: 500 + n, Room: "Attic"})
	}
	server.post(t, "/data/stock", stock)
	return stock
}

func TestWidgets(t *testing.T) {
	t.Parallel()
	workInWidgets(t, openOffice)
}

func workInWidgets(t *testing.T, open workplace) {
	server := startWidgets(t)
	o := open(t, server.url)

	o.job("AG Grid: filter and export", func(t *testing.T, c *coworker) {
		invoices := newInvoices(t, server)

		c.open("/invoices.html")
		c.write(textbox("Customer Filter Input"), "Hill Farm")
		c.waitUntilGone("City Glass")
		saved := c.download(button("Export"))

		theirs := slices.DeleteFunc(invoices, func(i invoice) bool { return i.Customer != "Hill Farm" })
		requireInvoices(t, theirs, c.delivered(saved))
	})

	o.job("AG Grid: correct a row that is not drawn", func(t *testing.T, c *coworker) {
		invoices := newInvoices(t, server)

		c.from("/invoices.html", func() {
			c.search("INV-187")
			c.enter(cell("1409").after("INV-187"), "1490")
			c.click(button("Save"))
		})

		invoices[186].Amount = 1490
		expectSaved(t, server, "invoices", invoices)
	})

	o.job("AG Grid: save a table through its pages", func(t *testing.T, c *coworker) {
		invoices := newInvoices(t, server)

		c.open("/invoices.html?paged")
		c.call("save_data", object{"what": "table", "path": "paged.csv", "next": c.find(button("Next Page"))})

		requireInvoices(t, invoices, c.delivered("paged.csv"))
	})

	o.job("AG Grid: reconcile 200 rows against a CSV file", func(t *testing.T, c *coworker) {
		invoices := newInvoices(t, server)
		c.isGiven("bank.csv", "INV-003,121\nINV-088,700\nINV-120,940\nINV-199,1493\n")

		c.open("/invoices.html")
		c.call("save_data", object{"what": "table", "path": "invoices.csv"})
		paidInFull := c.shell(`cut -d, -f1,3 invoices.csv | tr -d '\r' | grep -xFf bank.csv | cut -d, -f1`)
		for number := range strings.FieldsSeq(paidInFull) {
			c.search(number)
			c.click(checkbox("*").after(number))
		}
		c.click(button("Save"))

		requireInvoices(t, invoices, c.delivered("invoices.csv"))
		require.Equal(t, len(invoices), strings.Count(c.delivered("invoices.csv"), "unchecked"))
		for _, number := range []int{3, 120, 199} {
			invoices[number-1].Paid = true
		}
		expectSaved(t, server, "invoices", invoices)
	})

	o.job("AG Grid: match a scan, and hand over a workbook", func(t *testing.T, c *coworker) {
		newInvoices(t, server)
		scan := command(t.TempDir(), installed(t, "python/bin/python"), absolute(t, "testdata/scan_invoice.py"))
		c.isGiven("scan.pdf", string(run(t, scan)))

		c.open("/invoices.html")
		c.call("save_data", object{"what": "table", "path": "ledger.csv"})
		read := c.call("read_file", object{"path": "scan.pdf"}).Text
		billed := regexp.MustCompile(`(INV-\d+) .* (\d+)\.00`).FindAllStringSubmatch(read, -1)
		lines := "Number,Billed\n"
		for _, line := range billed {
			lines += line[1] + "," + line[2] + "\n"
		}
		c.call("write_file", object{"path": "billed.csv", "contents": lines})
		require.Contains(t, c.shell("cat $SKILLS/workbook.md"), "XlsxWriter")
		c.shell("python3 - <<'END'\n" + readFile(t, "testdata/match_invoice.py") + "END")
		given := c.call("give_file", object{"path": "match.xlsx"})

		check := command(t.TempDir(), installed(t, "python/bin/python"), absolute(t, "testdata/describe_workbook.py"))
		check.Stdin = bytes.NewReader(c.openbot.get(t, strings.TrimPrefix(given.URL, "/api")))
		require.Equal(t, `Number|Ledger|Billed|Difference
INV-014|198|198|0
INV-089|723|732|9
INV-164|1248|1248|0
INV-199|1493|1439|-54
D3 is =C3-B3
BarChart of Match!$D$2:$D$5
`, string(run(t, check)))
	})

	o.job("Handsontable: save every row", func(t *testing.T, c *coworker) {
		stock := newStock(t, server)

		c.open("/stock.html")
		c.call("save_data", object{"what": "table", "path": "stock.csv"})

		rows := parseCSV(t, c.delivered("stock.csv"))
		require.Len(t, rows, 1+len(stock))
		require.Equal(t, []string{"", "Item", "Count", "Room"}, rows[0])
		for i, item := range stock {
			require.Equal(t, []string{strconv.Itoa(i + 1), item.Item, strconv.Itoa(item.Count), item.Room}, rows[i+1])
		}
	})

	o.job("Handsontable: correct a count and pick a room", func(t *testing.T, c *coworker) {
		stock := newStock(t, server)

		c.open("/stock.html")
		c.enter(cell("504").after("Part 004"), "37")
		c.enter(cell("*Attic*").after("Part 006"), "Cellar")
		c.click(button("Save"))

		stock[3].Count = 37
		stock[5].Room = "Cellar"
		expectSaved(t, server, "stock", stock)
	})

	o.job("Monaco: replace a script", func(t *testing.T, c *coworker) {
		const script = "def total(rows):\n    if not rows:\n        return 0\n" +
			"    return sum(r[\"amount\"] for r in rows)\n"
		server.post(t, "/data/script", "print('to do')\n")

		c.open("/script.html")
		c.write(textbox("Editor content*"), script)
		c.click(button("Save"))

		expectSaved(t, server, "script", script)
	})

	o.job("Monaco: add to the end of a long script", func(t *testing.T, c *coworker) {
		script := strings.Repeat("count += 1\n", 400)
		server.post(t, "/data/script", script)

		c.open("/script.html")
		c.actOn("type", textbox("Editor content*"), object{"text": "print(count)", "mode": "append"})
		c.click(button("Save"))

		expectSaved(t, server, "script", script+"print(count)")
	})

	o.job("Select2: pick from options that load by page", func(t *testing.T, c *coworker) {
		type delivery struct {
			Depot string
			Days  []string
		}

		c.from("/delivery.html", func() {
			c.choose(combobox("*").after("Depot"), "Depot 274")
			c.choose(combobox("*").after("Days"), "Monday", "Thursday")
			c.click(button("Save"))
		})

		expectSaved(t, server, "delivery", delivery{Depot: "274", Days: []string{"Monday", "Thursday"}})
	})
}

// requireInvoices checks that a CSV file has a heading, and then the number, customer and amount of each invoice.
func requireInvoices(t *testing.T, want []invoice, file string) {
	t.Helper()
	rows := parseCSV(t, file)
	require.Len(t, rows, 1+len(want))
	for i, row := range rows[1:] {
		require.Equal(t, []string{want[i].Number, want[i].Customer, strconv.Itoa(want[i].Amount)}, row[:3])
	}
}

func parseCSV(t *testing.T, file string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(file, "\ufeff"))).ReadAll()
	require.NoError(t, err)
	return rows
}
