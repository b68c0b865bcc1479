package catalog

// ClipboardOwners stay in the background to hand out what was copied, and end by
// themselves at the next copy. To end one with the run would empty the clipboard.
// Seen with xclip 0.13; the manuals of xsel and wl-clipboard say the same.
var ClipboardOwners = []string{"xclip", "xsel", "wl-copy"}
