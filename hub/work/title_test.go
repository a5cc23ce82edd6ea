package work

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestOrdinaryWordsAreKept(t *testing.T) {
	for _, prompt := range []string{
		"fix the csv export", "Why does parseHeader fail in internal/link/serve.go?", "port the v2 API to utf8, see #481",
		"fix the token refresh bug", "restyle the password reset page", "überprüfe die Rechnungen", "請求書のエクスポートを直して",
		"don't rebase feature/csv-export yet",
	} {
		if got := promptTitle(prompt); got != prompt || !saysEnough(got) {
			t.Errorf("%q gives the title %q", prompt, got)
		}
	}
	for _, prompt := range []string{"yes", "ok, go on", "Looks good, thanks!", "/compact the notes", "!git status now", "$talk tell ops hello", " "} {
		if got := promptTitle(prompt); saysEnough(got) {
			t.Errorf("%q would replace a title with %q", prompt, got)
		}
	}
	if got := RedactedTitle(strings.Repeat("word\x1b\n", 1<<20)); len([]rune(got)) != maxTitle || strings.ContainsAny(got, "\x1b\n") {
		t.Errorf("a long prompt gives %q", got)
	}
}

func TestSecretsAreLeftOut(t *testing.T) {
	for text, secret := range map[string]string{
		"with sk-ant-api03-Zk3v9Qw": "Zk3", "with ghp_abcdefghijklmnopqrstuvwxyz": "abcdef", "using AKIAIOSFODNN7EXAMPLE": "AKIA",
		"the password is marlin": "marl", "password marlin": "marl", "DB_PASS: marlin": "marl", "TOKEN=marlin": "marl",
		"marlin is the admin password": "marl", "use hunter2 to get in": "hunter", "at postgres://me:marlin@db/x": "marl",
		"mysql -p marlin": "marl", "mysql -pmarlin": "marl", `the key "marlin"`: "marl", "API_KEY marlin": "marl",
		"card 4111 1111 1111 1111": "111", "my PIN 4821": "4821", "4821 opens it, as PIN": "4821", "token is marlin": "marl",
		"Authorization: Bearer marlin": "marl", "correct-horse-battery-staple": "horse", "密码是marlin": "marl",
		"das Passwort lautet marlin": "marl", `{"secret":"marlin"}`: "marl", "用sk-9f8e7d6c5b4a登录": "9f8e", "Tr0ub4dor&3": "ub4",
	} {
		if got := RedactedTitle("fix the export, " + text); strings.Contains(got, secret) || !strings.HasPrefix(got, "fix the export") {
			t.Errorf("%q gives the title %q", text, got)
		}
	}
}

func TestRandomTokensAreLeftOut(t *testing.T) {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	random := rand.New(rand.NewPCG(1, 2))
	for _, alphabet := range []string{"0123456789abcdef", letters, letters + "0123456789", letters + "0123456789+/", letters + "0123456789-_"} {
		for range 2000 {
			token := make([]byte, 20+random.IntN(40))
			for i := range token {
				token[i] = alphabet[random.IntN(len(alphabet))]
			}
			if got := RedactedTitle("deploy with " + string(token) + " today"); strings.Contains(got, string(token[:12])) {
				t.Fatalf("the title is %q", got)
			}
		}
	}
}
