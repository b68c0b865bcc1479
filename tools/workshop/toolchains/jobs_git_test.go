//go:build toolchains && linux

package toolchains

// newWorktree makes ../feature, a linked worktree whose branch is behind main.
const newWorktree = `
	git worktree add -q ../feature
	echo main >main.txt && git add . && git commit -qm main
	git pack-refs --all
`

const commitFile = `echo "$VERSION" >file && git add file && git commit -qm second` + "\n"

// gitJobs work in repositories whose git directory is not where the job starts.
var gitJobs = []job{
	{name: "a commit in a worktree", setup: newWorktree, dir: "../feature", script: commitFile + `git log -1 --format=%s`, want: "second"},
	{
		name:   "a rebase and an amend in a worktree",
		setup:  newWorktree,
		dir:    "../feature",
		script: commitFile + `git rebase -q main && git commit -q --amend -m amended && git log --format=%s | xargs`,
		want:   "amended main first",
	},
	{
		name:   "a stash and a merge in a worktree",
		setup:  newWorktree,
		dir:    "../feature",
		script: `echo edited >README.md && git stash -q && git merge -q main && git stash pop -q && cat main.txt README.md | xargs`,
		want:   "main edited",
	},
	{
		name:   "branches and tags in a worktree",
		setup:  newWorktree + `git branch old && git pack-refs --all`,
		dir:    "../feature",
		script: `git switch -qc topic && git branch -qD old feature && git branch -m renamed && git tag v1 && git for-each-ref --format='%(refname:short)' | xargs`,
		want:   "main renamed v1",
	},
	{
		name:   "gc in a worktree",
		setup:  newWorktree + `git worktree add -q ../sibling`,
		dir:    "../feature",
		script: commitFile + `git gc -q && git count-objects`,
		want:   "0 objects, 0 kilobytes",
		after:  `git fsck && git -C ../sibling status`,
	},
	{
		name:   "a new remote in a worktree",
		setup:  newWorktree + `git clone -q --bare . ../upstream`,
		dir:    "../feature",
		script: `git remote add origin ../upstream && git fetch -q origin && git branch -qu origin/main && git pull -q --ff-only && cat main.txt`,
		want:   "main",
	},
	{
		name:   "a worktree of a bare repository",
		setup:  `git clone -q --bare . ../bare.git && git -C ../bare.git worktree add -q ../feature`,
		dir:    "../feature",
		script: commitFile + `git log -1 --format=%s`,
		want:   "second",
	},
	{
		name:   "a commit from a subdirectory",
		setup:  `mkdir -p lib/inner`,
		dir:    "lib/inner",
		script: commitFile + `echo edited >../../README.md && git commit -qam third && pwd`,
		want:   checkout + "/lib/inner",
	},
	{
		name:   "a commit in a submodule",
		setup:  `git clone -q . ../lib && git -c protocol.file.allow=always submodule -q add ../lib && git commit -qm lib`,
		dir:    "lib",
		script: commitFile + `git log -1 --format=%s`,
		want:   "second",
	},
	{
		name:   "a worktree in a temp directory",
		script: `dir=$(mktemp -d) && git worktree add -q --detach "$dir" && cat "$dir/README.md" && git worktree remove "$dir"`,
		want:   "# app",
	},
}

// signingJobs sign a commit with a key that the user already has.
var signingJobs = []job{
	{
		name:    "gpg signing",
		presets: "gpg",
		optIn:   true,
		setup:   `test -d ~/.gnupg || gpg -q --batch --passphrase '' --quick-generate-key test@example.com ed25519`,
		script:  `git commit -q --allow-empty -m signed --gpg-sign=test@example.com && git log -1 --format=%G?`,
		want:    "G",
	},
	{
		name:   "ssh signing",
		setup:  `test -f ~/.ssh/key || { mkdir -m 700 ~/.ssh && ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/key; }`,
		script: `git -c gpg.format=ssh -c user.signingkey=~/.ssh/key commit -qS --allow-empty -m signed && git cat-file commit HEAD | grep -o 'BEGIN SSH SIGNATURE'`,
		want:   "BEGIN SSH SIGNATURE",
	},
}
