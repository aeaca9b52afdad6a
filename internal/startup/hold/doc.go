// Package hold calls [alcove/internal/startup.Hold] before any library is initialised. Package main imports it, and
// so do the tests of what uses those libraries.
//
// Go initialises packages in the order of their paths once their imports are ready, so it may import nothing else.
package hold
