package chart

import (
	"encoding/xml"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

func TestTicks(t *testing.T) {
	for want, axis := range map[string]Axis{
		"−0.2 0 0.2 0.4 0.6":      Linear("", -0.25, 0.65),
		"1000000 1000001 1000002": Linear("", 999999.5, 1000002.5),
		"0.01 0.1 1 10":           Log("", -2, 1.5),
		"2 5 10":                  Log("", 0.1, 1.1),
		"1 10²⁰⁰ 10⁴⁰⁰ 10⁶⁰⁰":     Log("", -3, 700),
		"0% 25% 50% 75% 100%":     Percent(""),
		"a b a very long n… ":     Names("", []string{"a\nb", "a very long name", ""}),
	} {
		var labels []string
		for _, tick := range axis.ticks(5) {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestMarksLieWhereTheFrameSays(t *testing.T) {
	c := New(Linear("<x>", 0, 4), Linear("y & z", -1, 1))
	c.Aspect = 0.5
	c.Lines("mine", []Point{{1, 0}, {1, math.Inf(1)}})
	c.Key("mine", Stroke, `"key"`)
	var svg struct {
		Frame string   `xml:"data-frame,attr"`
		Texts []string `xml:"text"`
		Paths []struct {
			D string `xml:"d,attr"`
		} `xml:"path"`
	}
	if err := xml.Unmarshal([]byte(c.SVG("<title>", 400)), &svg); err != nil {
		t.Fatal(err)
	}
	var left, right, bottom, top, x0, y0, x1, y1 float64
	if _, err := fmt.Sscanf(svg.Frame+svg.Paths[len(svg.Paths)-1].D, "%f %f %f %fM%f %f %f %f", &left, &right, &bottom, &top, &x0, &y0, &x1, &y1); err != nil {
		t.Fatal(err)
	}
	for _, gap := range []float64{x0 - (3*left+right)/4, x1 - x0, y0 - (bottom+top)/2, y1 - top, bottom - top - (right-left)/2} {
		if math.Abs(gap) > 0.2 {
			t.Errorf("the line from (%g, %g) to (%g, %g) is misplaced in the frame %s", x0, y0, x1, y1, svg.Frame)
		}
	}
	for _, text := range []string{"<x>", "y & z", `"key"`} {
		if !slices.Contains(svg.Texts, text) {
			t.Errorf("%q is not among %q", text, svg.Texts)
		}
	}
}
