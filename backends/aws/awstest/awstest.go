// Package awstest keeps the AWS SDK of a test away from AWS and from the user's own credentials.
package awstest

import (
	"os"
	"strings"
	"testing"

	"alcove/internal/startup"
	_ "alcove/internal/startup/hold" // so that the SDK starts as it does in the program
)

// What the environment holds.
const (
	Region    = "us-east-1"
	AccessKey = "AKIDALCOVETEST"
	SecretKey = "alcove-test-secret"
	// Nowhere is a loopback endpoint at which nothing listens.
	Nowhere = "http://127.0.0.1:1"
)

// Env returns the variables, as NAME=value, that send every AWS service to a loopback URL with fake keys.
// They are for a process that inherits no other AWS variable.
func Env(url string) []string {
	startup.AWS() // for a test that makes a client without an account
	return []string{
		"AWS_ENDPOINT_URL=" + url,
		// The SDK makes the clients that fetch credentials before it reads the variable above.
		"AWS_ENDPOINT_URL_SSO=" + url,
		"AWS_ENDPOINT_URL_SSO_OIDC=" + url,
		"AWS_ENDPOINT_URL_STS=" + url,
		"AWS_ENDPOINT_URL_SIGNIN=" + url,
		"AWS_REGION=" + Region,
		"AWS_ACCESS_KEY_ID=" + AccessKey,
		"AWS_SECRET_ACCESS_KEY=" + SecretKey,
		"AWS_CONFIG_FILE=" + os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
		"AWS_EC2_METADATA_DISABLED=true",
	}
}

// Isolate gives this process the environment of [Env] for [Nowhere], until the test ends.
func Isolate(t testing.TB) { IsolateAt(t, Nowhere) }

// IsolateAt is [Isolate] with every service at a loopback URL.
func IsolateAt(t testing.TB, url string) {
	t.Helper()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "") // This restores it afterwards.
			if err := os.Unsetenv(name); err != nil {
				t.Fatal(err)
			}
		}
	}
	for _, variable := range Env(url) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}
