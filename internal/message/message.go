// Package message holds the library's error types, and the conventions of its
// messages. A message names an option by its field, in backticks, as in
// "`MaxCells` is too large" or "add `ScaleBy: std`". The command line shows
// the flag in its place.
package message

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

// mention matches an option's name, and any value given with it.
var mention = regexp.MustCompile("`([A-Z]\\w*)(?:: ([^`]*))?`")

// Reword replaces each mention of an option by what spell returns. The value
// may be empty. If spell returns "", the mention stays.
func Reword(text string, spell func(option, value string) string) string {
	return mention.ReplaceAllStringFunc(text, func(found string) string {
		parts := mention.FindStringSubmatch(found)
		return cmp.Or(spell(parts[1], parts[2]), found)
	})
}

// Abridged lists the first few items.
func Abridged(items []string) string {
	const shown = 10
	if len(items) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
	}
	return strings.Join(items, ", ")
}
