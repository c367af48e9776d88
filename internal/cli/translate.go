package cli

import (
	"reflect"
	"regexp"
	"strings"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/message"
)

// irregularFlags holds the options whose flag is not their name in kebab case.
var irregularFlags = map[string]string{"Certificates": "certificate", "DomainBy": "domain", "Keep": "by", "ScaleBy": "scale", "Q": "round", "RowList": "rows", "Variables": "vars"}

var wordStart = regexp.MustCompile(`([a-z])([A-Z])`)

// withFlags rewrites a message of the library, so that it names flags instead of options.
func withFlags(text string) string {
	return message.Reword(text, func(option, value string) string {
		flag, irregular := irregularFlags[option]
		if !irregular {
			flag = strings.ToLower(wordStart.ReplaceAllString(option, "$1-$2"))
		}
		return strings.TrimSpace("--" + flag + " " + value)
	})
}

// translateWarnings applies [withFlags] to every field Warnings of a result, and
// of the structs that it holds directly.
func translateWarnings(r tubular.Result) { translateStruct(reflect.ValueOf(r).Elem()) }

func translateStruct(v reflect.Value) {
	for field, value := range v.Fields() {
		switch {
		case !field.IsExported():
		case field.Name == "Warnings":
			for _, w := range value.Seq2() {
				w.SetString(withFlags(w.String()))
			}
		case value.Kind() == reflect.Struct:
			translateStruct(value)
		}
	}
}
