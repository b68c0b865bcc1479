//go:build providers && linux

package providers

import (
	"flag"
	"fmt"
	"html"
	"os"
	"strings"
)

// To make the README's recording again:
//
//	ACCOUNT=root .ci/providers -test.run UndoOfOnePrompt/claude -recording /var/tmp/undo.svg && cp /var/tmp/undo.svg docs/
var recordingFile = flag.String("recording", "", "draw claude's session of three prompts into this SVG `file`")

const screenColumns, screenRows = 100, 26

// A recording is screens as they were captured, each shown for some seconds.
type recording []frame

type frame struct {
	caption, screen string
	seconds         int
}

func (r *recording) add(seconds int, caption, screen string) {
	*r = append(*r, frame{caption: caption, screen: screen, seconds: seconds})
}

// save writes an SVG that loops. Where animation is off, it shows the last frame.
// The checkout gets the name that it has in the manual.
func (r recording) save(path, checkout string) error {
	const width, top, lineHeight = screenColumns*8 + 32, 56, 17
	total := 0
	for _, f := range r {
		total += f.seconds
	}
	var style, frames strings.Builder
	start := 0
	for i, f := range r {
		fmt.Fprintf(&style, "#f%d{animation:f%[1]d %ds step-end infinite}@keyframes f%[1]d{0%%{opacity:0}%[3]d%%{opacity:1}%d%%{opacity:0}}\n",
			i, total, 100*start/total, 100*(start+f.seconds)/total)
		start += f.seconds
		fmt.Fprintf(&frames, "<g id=\"f%d\"><text x=\"16\" y=\"22\" class=\"caption\">%s</text>\n", i, html.EscapeString(f.caption))
		lines := strings.Split(strings.TrimRight(strings.ReplaceAll(f.screen, checkout, "/home/me/app"), "\n "), "\n")
		for row, line := range lines[max(0, len(lines)-screenRows):] {
			class := ""
			if strings.HasPrefix(line, "$ ") || strings.HasPrefix(line, "❯") {
				class = ` class="typed"`
			}
			if line = strings.TrimRight(line, " "); line != "" {
				fmt.Fprintf(&frames, "<text x=\"16\" y=\"%d\"%s>%s</text>\n", top+row*lineHeight, class, html.EscapeString(line))
			}
		}
		frames.WriteString("</g>\n")
	}
	return os.WriteFile(path, fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" xml:space="preserve">
<style>text{font:13px ui-monospace,Menlo,Consolas,"DejaVu Sans Mono",monospace;fill:#d8dee6;white-space:pre}
.caption{fill:#ffd580;font-weight:bold}.typed{fill:#8ddb8c}g{opacity:0}g:last-of-type{opacity:1}
@media (prefers-reduced-motion:no-preference){
%s}</style>
<rect width="100%%" height="100%%" rx="8" fill="#161b22"/><rect y="33" width="100%%" height="1" fill="#444c56"/>
%s</svg>
`, width, top+screenRows*lineHeight, &style, &frames), 0o644)
}
