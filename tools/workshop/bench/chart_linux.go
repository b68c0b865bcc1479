package main

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"time"
)

// A bar is a launch cost, as a multiple of a bare launch.
type bar struct {
	name  string
	ratio float64
	ours  bool
}

func newBar(name string, launch, bareLaunch time.Duration, ours bool) bar {
	return bar{name: name, ratio: float64(launch) / float64(bareLaunch), ours: ours}
}

// drawChart draws on a linear scale. A bar past the scale is cut, and says so.
func drawChart(bars []bar) []byte {
	const left, span, row, top, scale = 160, 400, 28, 44, 16.0
	slices.SortFunc(bars, func(a, b bar) int { return cmp.Compare(a.ratio, b.ratio) })
	var svg bytes.Buffer
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="720" height="%d" font-family="sans-serif" font-size="14">
<rect width="100%%" height="100%%" fill="white"/>
<text x="12" y="24" font-weight="bold">Time to launch /bin/true, as a multiple of a bare launch</text>
`, top+row*len(bars)+8)
	for i, b := range bars {
		y, width, colour, label := top+row*i, min(b.ratio, scale)/scale*span, "#9aa0a6", fmt.Sprintf("%.2fx", b.ratio)
		if b.ours {
			colour = "#1a63c9"
		}
		if b.ratio > scale {
			label = fmt.Sprintf("%.0fx (off the scale)", b.ratio)
		}
		fmt.Fprintf(&svg, `<text x="%d" y="%d" text-anchor="end">%s</text><rect x="%d" y="%d" width="%.0f" height="18" fill="%s"/><text x="%.0f" y="%d">%s</text>`+"\n",
			left-8, y+14, b.name, left, y, width, colour, left+width+6, y+14, label)
	}
	svg.WriteString("</svg>\n")
	return svg.Bytes()
}
