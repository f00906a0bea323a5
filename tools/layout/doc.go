// Package layout has the tests that hold the main module to its layout: which
// way imports point, and what its public packages expose.
package layout
