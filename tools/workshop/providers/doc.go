// Package providers tests contain against real provider CLIs and a mock model.
//
// The tests need the build tag "providers", the CLIs, and a network namespace
// with only loopback. The script .ci/providers supplies all three.
package providers
