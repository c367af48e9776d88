// Package prob tells how likely a random input is to lie near a boundary.
//
// [Tube] gives the probability of lying within ε of it, and [Tail] that of a
// large condition number. Each answer holds the theorems that apply, a proved
// bracket, a sampled interval and an estimate, as far as each can be had.
//
// The subject is a model or a formula, from Load or ParseFormula of the module's
// root package. That package also names the other types that the options share.
package prob
