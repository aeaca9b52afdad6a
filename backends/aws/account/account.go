// Package account holds what the AWS adapters share: the SDK's configuration, and errors that name their fix.
package account

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/smithy-go/logging"

	"alcove/agent"
	"alcove/internal/startup"
)

// Config chooses an account. Empty fields leave the choice to the SDK's variables and files.
type Config struct {
	Region  string
	Profile string // in the AWS config file
}

// An Account is a region and a source of credentials. It is safe for concurrent use.
type Account struct {
	config Config
	key    aws.CredentialsProvider // if set, no AWS file or variable is read

	mu     sync.Mutex
	loaded *aws.Config // nil until it is needed, and again once its credentials have failed
}

// New does no I/O.
func New(c Config) *Account { return &Account{config: c} }

// WithKey returns an account for a server that has a key of its own. It keeps only a region that was
// given outright, so nothing in the user's AWS files or variables can break it.
func (a *Account) WithKey(id, secret string) *Account {
	return &Account{
		config: Config{Region: cmp.Or(a.config.Region, "us-east-1")}, // A signature needs some region.
		key:    credentials.NewStaticCredentialsProvider(id, secret, ""),
	}
}

// Config returns what a service's client is made from. Such a client can be kept: after its credentials
// fail, its next call reads the AWS files again.
func (a *Account) Config(ctx context.Context) (aws.Config, error) {
	cfg, err := a.load(ctx)
	if err != nil {
		return cfg, err
	}
	cfg.Credentials = aws.CredentialsProviderFunc(a.credentials)
	// An SSO profile puts its login token here, which is for the SSO service alone.
	cfg.BearerAuthTokenProvider = nil
	return cfg, nil
}

// Check gets credentials, and says where they are from. Only a call to a service shows that AWS accepts them.
func (a *Account) Check(ctx context.Context) (string, error) {
	cfg, err := a.Config(ctx)
	if err != nil {
		return "", err
	}
	found, err := cfg.Credentials.Retrieve(ctx)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("region %s, credentials from %s", cfg.Region, found.Source), nil
}

func (a *Account) load(ctx context.Context) (aws.Config, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.loaded != nil {
		return *a.loaded, nil
	}
	startup.AWS() // Every client is made from what this returns.
	cfg, err := a.read(ctx)
	if missing, ok := errors.AsType[config.SharedConfigProfileNotExistError](err); ok {
		return cfg, &agent.Fault{
			What: fmt.Sprintf("there is no AWS profile named %q", missing.Profile),
			Fix:  `set aws_profile to one that "aws configure list-profiles" shows`,
			Err:  ErrSetup,
		}
	}
	if err != nil {
		return cfg, &agent.Fault{What: fmt.Sprintf("the AWS configuration cannot be used (%v)", err), Fix: "correct it", Err: ErrSetup}
	}
	if cfg.Region == "" {
		return cfg, &agent.Fault{What: "no AWS region is set", Fix: `set region in the profile, as in region = "us-east-1"`, Err: ErrSetup}
	}
	if cfg.HTTPClient == nil {
		cfg.HTTPClient = awshttp.NewBuildableClient()
	}
	cfg.HTTPClient = plainBodyClient{cfg.HTTPClient}
	a.loaded = &cfg
	return cfg, nil
}

func (a *Account) read(ctx context.Context) (aws.Config, error) {
	if a.key != nil {
		return aws.Config{Region: a.config.Region, Credentials: a.key}, nil
	}
	return config.LoadDefaultConfig(ctx,
		config.WithRegion(a.config.Region),
		config.WithSharedConfigProfile(a.config.Profile),
		config.WithLogger(logging.Nop{}), // The default writes to the terminal.
	)
}

func (a *Account) forget() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.loaded = nil
}

func (a *Account) profile() string { return cmp.Or(a.config.Profile, os.Getenv("AWS_PROFILE")) }

// A plainBodyClient hides the WriteTo method of a request's body. The SDK closes the body as soon as the
// answer starts; if net/http is still in that method, it takes this for a failure and drops the connection.
type plainBodyClient struct{ aws.HTTPClient }

func (c plainBodyClient) Do(r *http.Request) (*http.Response, error) {
	if r.Body != nil && r.Body != http.NoBody {
		r.Body = struct{ io.ReadCloser }{r.Body}
	}
	response, err := c.HTTPClient.Do(r)
	if err == nil && response.Header.Get("Content-Type") == "application/vnd.amazon.eventstream" {
		// The SDK reads an event a few bytes at a time.
		response.Body = struct {
			io.Reader
			io.Closer
		}{bufio.NewReader(response.Body), response.Body}
	}
	return response, err
}
