package practice

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/pquerna/otp/totp"
)

// The one account. Its details guard nothing, and /help shows them.
const (
	Username = "practice"
	Password = "paperclip-lantern-42"
	TOTPSeed = "KBZGCY3UNFRWKU3JORSVGZLFMQZDAMRW"
)

// The first cookie says that the password was right, and the second that the code was too.
const (
	passwordCookie = "half_signed_in"
	sessionCookie  = "session"
)

// Code returns the one-time code that is valid now.
func Code() string {
	code, _ := totp.GenerateCode(TOTPSeed, time.Now()) // fails only for a malformed seed
	return code
}

// token is a cookie's value. It is fixed, so that a sign-in outlasts a restart of the site.
func token(cookie string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(cookie+TOTPSeed))) }

func has(r *http.Request, name string) bool {
	cookie, err := r.Cookie(name)
	return err == nil && cookie.Value == token(name)
}

func give(w http.ResponseWriter, name string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name:     name,
		Value:    token(name),
		Path:     "/",
		MaxAge:   int(life.Seconds()),
		HttpOnly: true,
		SameSite: http.SameSiteLaxMode,
	})
}

func needs(cookie string, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !has(r, cookie) {
			http.Redirect(w, r, "/signin", http.StatusSeeOther)
			return
		}
		next(w, r)
	}
}

func checkPassword(w http.ResponseWriter, r *http.Request) {
	if !strings.EqualFold(strings.TrimSpace(r.PostFormValue("username")), Username) ||
		r.PostFormValue("password") != Password {
		render(w, r, http.StatusUnprocessableEntity, "signin", "Sign in", "That username and password do not match.")
		return
	}
	give(w, passwordCookie, time.Hour)
	http.Redirect(w, r, "/signin/code", http.StatusSeeOther)
}

func (s *Site) checkCode(w http.ResponseWriter, r *http.Request) {
	if !totp.Validate(strings.ReplaceAll(r.PostFormValue("code"), " ", ""), TOTPSeed) {
		render(w, r, http.StatusUnprocessableEntity, "code", "Enter your code", "That code is wrong or has expired.")
		return
	}
	s.mu.Lock()
	s.signIns++
	s.mu.Unlock()
	give(w, passwordCookie, -time.Second)
	give(w, sessionCookie, 365*24*time.Hour)
	http.Redirect(w, r, "/account", http.StatusSeeOther)
}

func signOut(w http.ResponseWriter, r *http.Request) {
	give(w, sessionCookie, -time.Second)
	http.Redirect(w, r, "/", http.StatusSeeOther)
}

func showHelp(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	render(w, r, http.StatusOK, "help", "Help with signing in", map[string]any{
		"Username": Username, "Password": Password, "Seed": TOTPSeed, "Code": Code(), "Halfway": has(r, passwordCookie),
	})
}
