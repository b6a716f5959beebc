package browser_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"openbot/computers/browser"
)

func repeated(count int, format string) string {
	var page strings.Builder
	for i := range count {
		fmt.Fprintf(&page, format, i)
	}
	return page.String()
}

var benchPages = pages{
	"/":         `<h1>Counter</h1><button onclick="out.textContent++">Add</button><input aria-label=Name><p id=out>0</p>`,
	"/links":    "<ul>" + repeated(250, `<li><a href="/story/%[1]d">Story number %[1]d</a>`),
	"/controls": repeated(1000, `<div><a href="/%[1]d">Item %[1]d</a><label>Count %[1]d <input></label><input type=checkbox aria-label="Pick %[1]d"><button>Add %[1]d</button></div>`),
	"/form":     "<form method=post action=/sent>" + repeated(6, `<p><label>Field %[1]d <input name=f%[1]d></label>`) + "<button>Send</button></form>",
	"/sent":     echo,
	"/prose":    repeated(600, "<p>%d "+strings.Repeat("The quick brown fox jumps over the lazy dog. ", 12)),
}

func BenchmarkClick(b *testing.B) {
	coworker, _ := visit(b, benchPages)
	click := action{Kind: browser.Click, Ref: coworker.ref("Add")}
	for b.Loop() {
		coworker.do(click)
	}
}

func BenchmarkType(b *testing.B) {
	coworker, _ := visit(b, benchPages)
	ref := coworker.ref("Name")
	for i := 0; b.Loop(); i++ {
		coworker.do(action{Kind: browser.Type, Ref: ref, Text: fmt.Sprint("Ada ", i)})
	}
}

func BenchmarkOpenLinks(b *testing.B) {
	coworker, _ := visit(b, benchPages)
	for b.Loop() {
		b.ReportMetric(float64(len(coworker.open("/links").Text)), "bytes")
	}
}

// BenchmarkOpenControls reads every part of a page with 4,000 controls.
func BenchmarkOpenControls(b *testing.B) {
	coworker, _ := visit(b, benchPages)
	for b.Loop() {
		for out := coworker.open("/controls"); out.NextOffset > 0; coworker.seen = "" {
			out = coworker.do(action{Kind: browser.Read, Offset: out.NextOffset})
		}
	}
}

func BenchmarkFillForm(b *testing.B) {
	coworker, _ := visit(b, benchPages)
	for b.Loop() {
		coworker.seen = ""
		coworker.open("/form")
		for i := range 6 {
			coworker.do(action{Kind: browser.Fill, Ref: coworker.ref(fmt.Sprint("Field ", i)), Values: []string{"text"}, Quiet: true})
		}
		require.Contains(b, coworker.click("Send").Text, "f5=text")
	}
}

func BenchmarkColdStart(b *testing.B) {
	s := newSite(b, benchPages)
	profile := b.TempDir()
	for b.Loop() {
		r := ownRig(b, browser.Config{Profile: profile})
		r.coworker(b, s).open("/")
		b.StopTimer()
		require.NoError(b, r.stop())
		b.StartTimer()
	}
}

// BenchmarkWatchScrolling takes one frame of a page of dense text that never stops scrolling.
func BenchmarkWatchScrolling(b *testing.B) {
	coworker, _ := visit(b, pages{"/": benchPages["/prose"].(string) + `<script>setInterval(() => scrollTo(0, (scrollY + 15) % 20000), 16)</script>`})
	v, total := coworker.watch(), 0
	for b.Loop() {
		size, err := v.next(patience)
		require.NoError(b, err)
		total += size
	}
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "frames/s")
	b.ReportMetric(float64(total)*4/3/1e6/b.Elapsed().Seconds(), "base64-MB/s")
}

// BenchmarkDriveToFrame is the time from a person's key to the frame that shows it.
func BenchmarkDriveToFrame(b *testing.B) {
	coworker, _ := visit(b, pages{"/": `<body onkeydown="document.bgColor = event.key == 'r' ? 'red' : 'blue'">`})
	v := coworker.watch()
	for i := 0; b.Loop(); i++ {
		coworker.drive(typing("rb"[i%2 : i%2+1])...)
		v.sees([]string{"red", "blue"}[i%2])
	}
}
