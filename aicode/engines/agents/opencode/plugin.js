// Loaded into OpenCode for one request. Left alone, it shows no retry and no tool until it has finished,
// and its shell rules can neither name a literal `*` nor see a redirection that stands alone.

export default async (_, { agent, allowed, servers, asks }) => {
  const texts = new Set()
  const running = new Set()
  const print = (type, sessionID, fields) =>
    asks || process.stdout.write(JSON.stringify({ type, sessionID, ...fields }) + "\n")

  return {
    async config(config) {
      // The shell is denied until now, so that it stays so if this plugin does not load.
      if (allowed && !asks) config.agent[agent].permission.bash = "allow"
      if (servers !== true) config.mcp = Object.fromEntries(servers.map((name) => [name, config.mcp[name]]))
    },

    async "tool.execute.before"({ tool }, { args }) {
      if (!allowed || tool !== "bash" || new RegExp(`^(?:${allowed})$`).test(args.command.trim())) return
      if (!asks) throw new Error("This command is not allowed here.")
      if (args.command.includes(">")) args.command = `true; ${args.command}` // it asks only if it sees a program
    },

    async event({ event: { type, properties } }) {
      const { sessionID, status, part } = properties
      if (type === "session.status" && status.type === "retry") {
        const seconds = Math.max(0, Math.round((status.next - Date.now()) / 1000))
        process.stderr.write(`Attempt ${status.attempt} failed, next in ${seconds}s: ${status.message}\n`)
      } else if (type === "session.status") {
        print("status", sessionID)
      } else if (type === "message.part.delta") {
        const { partID: id, delta: text } = properties
        print("delta", sessionID, texts.has(id) && { part: { id, text } })
      } else if (part?.type === "text") {
        texts.add(part.id)
      } else if (part?.state?.status === "running" && !running.has(part.id)) {
        running.add(part.id)
        print("tool_start", sessionID, { part })
      } else if (["completed", "error"].includes(part?.state?.status) && running.delete(part.id)) {
        print("tool_use", sessionID, { part }) // its own event may come after the next text
      }
    },
  }
}
