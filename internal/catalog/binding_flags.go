package catalog

// These are each provider's flags whose value may be the next argument, from the help
// of the measured version. One that ends in ... takes every word up to the next flag.
// The real-provider suite compares them with that help.

const claudeValueFlags = `--add-dir... --agent --agents --allowed-tools... --allowedTools... --append-system-prompt --append-system-prompt-file
	--autocompact --betas... --cloud -d --debug --debug-file --disallowed-tools... --disallowedTools... --effort --environment
	--fallback-model --file... --from-pr --input-format --json-schema --max-budget-usd --max-turns --mcp-config... --model -n
	--name --output-format --permission-mode --permission-prompt-tool --permission-prompts --plugin-dir --plugin-url
	--prompt-suggestions -r --remote-control --remote-control-session-name-prefix --resume --session-id --setting-sources
	--settings --system-prompt --system-prompt-file --system-prompt-snapshot --teammate-mode --teleport --tools... -w --worktree`

const clineValueFlags = `--auto-approve -c --compaction --config --cwd --data-dir --hooks-dir --id -k --key -m --model -P --provider --retries -s
	--system -t --thinking --timeout`

const codexValueFlags = `-a --add-dir --ask-for-approval -C -c --cd --cloud-skills-snapshot --code-mode-host --color --config --cyber-access-program
	--disable --enable --env -i... --image... --listen --local-provider -m --model -o --output-last-message --output-schema -p
	--profile --remote --remote-auth-token-env -s --sandbox --startup-client-info --thread-source --ws-audience --ws-auth
	--ws-issuer --ws-max-clock-skew-seconds --ws-shared-secret-file --ws-token-file --ws-token-sha256`

const copilotValueFlags = `--add-dir --add-github-mcp-tool --add-github-mcp-toolset --additional-mcp-config --agent --allow-tool... --allow-url...
	--attachment --auto-tier --available-tools... --bash-env -C --connect --context --deny-tool... --deny-url...
	--disable-mcp-server --dynamic-retrieval --enable-mcp-server --environment-compute-id --environment-host --excluded-tools...
	--extension-sdk-path -i --interactive --listen --log-dir --log-level --max-ai-credits --max-autopilot-continues
	--mcp-github-auth --mode --model --mouse -n --name --output-format -p --plugin-dir --port --prompt -r --reasoning-effort
	--resume --secret-env-vars... --session-id --share --stream --usage-output-file`

const geminiValueFlags = `--admin-policy --allowed-mcp-server-names --allowed-tools --approval-mode --delete-session -e --extensions -i
	--include-directories -m --model -o --output-format -p --policy --prompt --prompt-interactive -r --resume --session-file
	--session-id -w --worktree`

const opencodeValueFlags = `--agent --cors... --dir --hostname --log-level --mdns-domain -m --model -p --password --port --prompt
	--replay-limit -s --session -u --username`

const qwenValueFlags = `--add-dir --allowed-mcp-server-names --allowed-tools --append-system-prompt --approval-mode --auth-type --channel
	--core-tools --disabled-slash-commands -e --exclude-tools --extensions --fallback-model -i --include-directories --input-file
	--input-format --json-fd --json-file --json-schema -m --max-session-turns --max-subagent-depth --max-tool-calls
	--max-wall-time --mcp-config --model -o --openai-api-key --openai-base-url --openai-logging-dir --output-format
	--output-style -p --prompt --prompt-interactive --proxy -r --resume --sandbox-image --session-id --system-prompt
	--telemetry-otlp-endpoint --telemetry-otlp-protocol --telemetry-outfile --telemetry-target --worktree`
