package mail

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"openbot/gateway/coworkers/chatapps"
)

var account = Account{Address: "coworkers@office.test", Verifier: "mx.office.test"}

const (
	passed   = "Authentication-Results: mx.office.test; dmarc=pass header.from=office.test\n"
	envelope = "From: Buyer <Buyer@office.test>\nTo: coworkers@office.test\nSubject: Lamps\nMessage-ID: <1@office.test>\n"
	inReply  = "References: <0@office.test> <openbot.1@office.test>\n"
)

func read(t require.TestingT, text string) received {
	r, err := account.read([]byte(strings.ReplaceAll(text, "\n", "\r\n")))
	require.NoError(t, err)
	return r
}

func TestOnlyTheReceivingServersOwnAlignedVerdictVerifiesASender(t *testing.T) {
	const results = "Authentication-Results: "
	for header, want := range map[string]bool{
		passed: true,
		results + "MX.office.test;\n dkim=pass header.i=@office.test header.b=\"ab/c+d\";\n" +
			" spf=pass (office.test: domain of b@office.test designates 192.0.2.1 (a; b) as permitted sender) smtp.mailfrom=b@office.test;\n" +
			" dmarc=pass (p=REJECT sp=REJECT dis=NONE) header.from=office.test\n": true,
		"": false,
		results + "mx.office.test; dmarc=fail header.from=office.test\n" + passed:                                      false,
		results + "mx.other.test; dmarc=pass header.from=office.test\n" + passed:                                       false,
		results + "mx.office.test; dmarc=pass header.from=other.test\n":                                                false,
		results + "mx.office.test; dmarc=bestguesspass header.from=office.test\n":                                      false,
		results + "mx.office.test; spf=pass smtp.mailfrom=office.test; dkim=pass\n":                                    false,
		results + "mx.office.test; spf=pass smtp.mailfrom=\"a;dmarc=pass header.from=office.test \"@other.test\n":      false,
		results + "mx.office.test; spf=pass (from a;dmarc=pass header.from=office.test )\n":                            false,
		results + "mx.office.test; dmarc=pass header.from=office.test; dmarc=fail header.from=office.test\n":           false,
		results + "spf=pass smtp.mailfrom=office.test; dmarc=pass action=none header.from=office.test;compauth=pass\n": false,
		passed + "From: other@office.test\n":                                                                           false,
	} {
		assert.Equal(t, want, read(t, header+envelope+"\nHello").Verified, header)
	}

	r, err := Account{Verifier: Unnamed}.read([]byte(results +
		"spf=pass (sender IP is 192.0.2.1) smtp.mailfrom=office.test; dmarc=pass action=none header.from=office.test;compauth=pass reason=100\n" + envelope + "\n"))
	require.NoError(t, err)
	assert.True(t, r.Verified)
}

func TestNoTextThatASenderChoosesPassesForAVerdict(t *testing.T) {
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{";", " ", "(", ")", `\"`, `\\`, "a", "dmarc=pass header.from=office.test"}))
	rapid.Check(t, func(t *rapid.T) {
		sender := `"` + strings.Join(pieces.Draw(t, "pieces"), "") + `"@other.test`
		header := "Authentication-Results: mx.office.test; spf=pass (domain of " + sender + ") smtp.mailfrom=" + sender + "\n"
		assert.False(t, read(t, header+envelope+"\n").Verified)
	})
}

func TestAReplyLosesItsHistoryAndNothingElse(t *testing.T) {
	for body, want := range map[string]string{
		"\nTwo.\n\nOn Mon, 4 May 2026 at 09:12, Coworkers <\ncoworkers@office.test> wrote:\n\n> How many?\n>\n":    "Two.",
		"\nTwo.\n\nAm 04.05.2026 um 09:12 schrieb Coworkers:\n> How many?\n":                                       "Two.",
		"\nTwo.\n\n________________________________\nFrom: Coworkers <coworkers@office.test>\nSent: Monday\n\nHow": "Two.",
		"\nTwo.\n-----Original Message-----\nFrom: coworkers@office.test\nSent: Monday\n\nHow many?":               "Two.",
		"\n> How many?\nTwo.\n> Which?\nThe red.\n-- \nBuyer":                                                      "> How many?\nTwo.\n> Which?\nThe red.",
		"\nBy 4 May 2026, 10:30.\nOn 3 May 2026, at 09:12, Coworkers wrote:\n> When?":                              "By 4 May 2026, 10:30.",
		"\nAsk for this:\n> How many?": "Ask for this:",
		"Content-Type: text/html\n\n<p>Two &amp; a half.</p><div>On 4 May 2026, at 09:12, C wrote:</div>" +
			"<blockquote><p>How many?</p></blockquote>": "Two & a half.",
		"Content-Type: text/plain; charset=iso-8859-1\nContent-Transfer-Encoding: quoted-printable\n\nD=E9j=E0 vu": "Déjà vu",
	} {
		assert.Equal(t, want, read(t, envelope+inReply+body).Text, body)
	}
	const forwarded = "See this.\n\n> Our price is 40."
	assert.Equal(t, forwarded, read(t, envelope+"\n"+forwarded).Text)
}

// recorder is an inbox in which one address is linked.
type recorder struct{ events []chatapps.Event }

func (r *recorder) Report(context.Context, error) {}

func (r *recorder) Linked(_ context.Context, account string) (bool, error) {
	return account == "buyer@office.test", nil
}

func (r *recorder) Receive(_ context.Context, event chatapps.Event) error {
	r.events = append(r.events, event)
	return nil
}

func TestOnlyWhatALinkedPersonWroteToTheMailboxIsTaken(t *testing.T) {
	toRoutine := strings.Replace(envelope, "coworkers@", "coworkers+abc@", 1)
	for header, want := range map[string]string{
		passed + envelope:                          "person",
		passed + envelope + "Auto-Submitted: no\n": "person",
		envelope: "",
		passed + strings.Replace(envelope, "Buyer@", "stranger@", 1):     "",
		passed + strings.Replace(envelope, "coworkers@", "supplier@", 1): "",
		passed + "To: coworkers@office.test\n" + envelope:                "",
		passed + envelope + "Auto-Submitted: Auto-Replied; owner=a\n":    "",
		passed + envelope + "Auto-Submitted: auto-generated\n":           "",
		passed + envelope + "Precedence: bulk\n":                         "",
		passed + envelope + "Return-Path: <>\n":                          "",
		toRoutine:                                                        "routine abc",
		passed + toRoutine + "Auto-Submitted: auto-generated\n":          "routine abc",
		toRoutine + "Auto-Submitted: auto-replied\n":                     "",
		strings.Replace(toRoutine, "Buyer@", "coworkers@", 1):            "",
	} {
		got, inbox := "", &recorder{}
		a := adapter{mailbox: mailbox{Account: account}, trigger: func(_ context.Context, tag, _, _ string) error {
			got += "routine " + tag
			return nil
		}}
		require.NoError(t, a.take(t.Context(), inbox, read(t, header+"\nOrder two.")))
		assert.Equal(t, want, got+strings.Repeat("person", len(inbox.events)), header)
	}
}

func TestARobotThatDoesNotSaySoIsNotAnsweredForEver(t *testing.T) {
	a, inbox := adapter{mailbox: mailbox{Account: account}}, &recorder{}
	for range 2 * maxHourly {
		require.NoError(t, a.take(t.Context(), inbox, read(t, passed+envelope+"\nI am away.")))
	}
	assert.Len(t, inbox.events, maxHourly)
}
