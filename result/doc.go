// Package result holds what all of tubular's results share: the header that
// says what made one, its stored form, and the merging of shards.
//
// [Read] and [Load] know the results of every package that the program imports.
// Importing the module's root package brings in all of them.
package result
