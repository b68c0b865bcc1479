// An opencode plugin that reports to contain as other agents' hooks do.
import { spawn } from "node:child_process"

// opencode does not wait for the handlers of events, so reports queue up to keep their order.
let queue = Promise.resolve()

function report(moment, input) {
  const send = (done) => {
    const hook = spawn(process.env.CONTAIN_HOOK, ["--contain-hook", moment, String(process.pid)], {
      stdio: ["pipe", "ignore", "ignore"],
      timeout: 30000,
    })
    hook.on("error", done).on("exit", done)
    hook.stdin.on("error", () => {}).end(JSON.stringify(input))
  }
  return (queue = queue.then(() => new Promise(send)).then(() => {}, () => {}))
}

export const ContainSteps = async () => {
  const subagents = new Set()
  const who = (id) => ({ session_id: id, agent_id: subagents.has(id) ? id : "" })
  return {
    "chat.message": (input, output) => {
      const typed = (output?.parts ?? []).filter((part) => part.type === "text" && !part.synthetic)
      const prompt = typed.map((part) => part.text).join("\n")
      return report("prompt", { ...who(input.sessionID), prompt })
    },
    "tool.execute.before": (input, output) => {
      const { command, filePath } = output?.args ?? {}
      return report("tool", { ...who(input.sessionID), tool_name: input.tool, tool_input: { command, file_path: filePath } })
    },
    event: async ({ event }) => {
      const { info, sessionID } = event.properties ?? {}
      if (event.type.startsWith("session.") && info?.parentID) subagents.add(info.id)
      if (event.type === "session.idle") await report("stop", who(sessionID))
    },
  }
}
