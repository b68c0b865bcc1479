//go:build toolchains && linux

package toolchains

// scratchJobs go wrong when TMPDIR lies inside the checkout.
var scratchJobs = []job{
	{
		name:   "npm in a temp directory",
		setup:  npmProject + `git add . && git commit -qm npm`,
		script: `(cd "$(mktemp -d)" && npm install "dep@$VERSION" && test -d node_modules/dep) && git diff --exit-code && echo untouched`,
		want:   "untouched",
	},
	{
		name:   "cargo new in a temp directory",
		setup:  `printf '[workspace]\nmembers = []\n' >Cargo.toml && git add . && git commit -qm cargo`,
		script: `(cd "$(mktemp -d)" && cargo new -q trial) && git diff --exit-code && echo untouched`,
		want:   "untouched",
	},
	{
		name:   "uv init in a temp directory",
		setup:  `uv init -q --python /usr/bin/python3 && git add . && git commit -qm uv`,
		script: `(cd "$(mktemp -d)" && uv init -q --python /usr/bin/python3 trial) && git diff --exit-code && echo untouched`,
		want:   "untouched",
	},
	{
		name:   "a Go module in a temp directory",
		setup:  `go mod init example.com/app && go work init .`,
		script: `cd "$(mktemp -d)" && go mod init example.com/trial && echo 'package trial' >trial.go && go list ./...`,
		want:   "example.com/trial",
	},
	{name: "git clean", script: `file=$(mktemp) && echo kept >"$file" && git clean -ffdxq && cat "$file"`, want: "kept"},
	{name: "no repository around a temp directory", script: `cd "$(mktemp -d)" && { git rev-parse || echo none; }`, want: "none"},
	{
		name:   "jest",
		setup:  npmProject + `echo 'test("passes", () => {})' >good.test.js`,
		script: `echo 'test("fails", () => { throw 1 })' >"$(mktemp -d)/bad.test.js" && jest 2>&1 | grep -o '^Tests:.*' | tr -s ' '`,
		want:   "Tests: 1 passed, 1 total",
	},
	{
		name:   "eslint",
		setup:  `echo 'export default [{}]' >eslint.config.mjs`,
		script: `echo 'not ( javascript' >"$(mktemp -d)/bad.js" && eslint --cache . && echo clean`,
		want:   "clean",
	},
	{name: "prettier", script: `echo 'a  =  1' >"$(mktemp -d)/ugly.js" && prettier --check . && echo clean`, want: "clean"},
	{
		name:   "Python's copytree of the checkout",
		script: `python3 -c 'import os, shutil, tempfile; print(*sorted(os.listdir(shutil.copytree(".", tempfile.mkdtemp() + "/copy"))))'`,
		want:   ".git README.md",
	},
	{
		name:   "pytest's temp directories",
		setup:  `printf 'def test_it(tmp_path):\n    (tmp_path / "f").write_text("x")\n' >test_it.py`,
		script: `pytest -q | grep -o '1 passed'`,
		want:   "1 passed",
	},
	{
		name:   "a socket in a temp directory, from a deep checkout",
		setup:  `git init -q ` + deepDirectory,
		dir:    deepDirectory,
		script: `python3 -c 'import socket, tempfile; socket.socket(socket.AF_UNIX).bind(tempfile.mkdtemp() + "/a-test-server.socket"); print("bound")'`,
		want:   "bound",
	},
	{
		name:   "moving files between the checkout and a temp directory",
		script: `dir=$(mktemp -d) && cp -a . "$dir/copy" && tar -C "$dir" -czf "$dir/a.tgz" copy && mv "$dir/a.tgz" . && tar xzf a.tgz && cat copy/README.md`,
		want:   "# app",
	},
	{
		name:   "make and gcc",
		setup:  `printf '#include <stdio.h>\nint main(void) { puts("built"); }\n' >hello.c`,
		script: `make -s -j2 hello && ./hello`,
		want:   "built",
	},
	{
		name: "scripting languages' temp files",
		script: `
			perl -MFile::Temp -e 'File::Temp->new or die'
			ruby -rtempfile -e 'Tempfile.create {}'
			php -r 'exit(tmpfile() ? 0 : 1);'
			node -e 'fs.mkdtempSync(os.tmpdir() + "/node")'
			echo made`,
		want: "made",
	},
}

const deepDirectory = "a-directory-with-a-long-name/another-directory-with-a-long-name/and-the-checkout-itself"

// tempJobs use programs that go to /tmp, whatever TMPDIR says.
var tempJobs = []job{
	{name: "a script in tmp", script: `echo 'print(6 * 7)' >/tmp/x.py && python3 /tmp/x.py && rm /tmp/x.py`, want: "42", privateTemp: true},
	{
		name:        "a build directory in tmp",
		script:      `rm -rf /tmp/build && mkdir /tmp/build && cp -a . /tmp/build && chmod -R go-w /tmp/build && cat /tmp/build/README.md`,
		want:        "# app",
		privateTemp: true,
	},
	{
		name:        "C's tmpfile",
		setup:       `printf '#include <stdio.h>\nint main(void) { return !tmpfile(); }\n' >t.c && gcc t.c`,
		script:      `./a.out && echo made`,
		want:        "made",
		privateTemp: true,
	},
	{name: "reading another program's temp file", setup: `echo "$VERSION" >/tmp/log`, script: `cat /tmp/log`, want: "$VERSION"},
	{
		name: "Java, with the user's own options",
		vars: []string{"JAVA_TOOL_OPTIONS=-Dmine=kept " + quickJVM},
		setup: `echo 'class A { public static void main(String[] a) throws Exception {
			java.io.File.createTempFile("app", null); System.out.println(System.getProperty("mine")); } }' >A.java`,
		script: `java A.java`,
		want:   "kept",
	},
	{
		name:   "tmux",
		script: `tmux new-session -d 'echo inside >made; tmux wait-for -S made' \; wait-for made && cat made`,
		want:   "inside",
	},
	{name: "zsh's here-documents", script: `zsh -c 'cat =(cat <<<"$VERSION")'`, want: "$VERSION"},
	{
		name:   "an ssh-agent",
		script: `ssh-keygen -q -t ed25519 -N '' -f key && ssh-agent sh -c 'ssh-add -q key && ssh-add -l' | grep -o ED25519`,
		want:   "ED25519",
	},
}
