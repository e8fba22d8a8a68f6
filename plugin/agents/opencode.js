// Written by `claude-status setup --agent opencode`. It passes on what the badge needs of OpenCode's events.
// It uses only the `event` hook, which OpenCode does not wait for, so it can neither hold up nor fail a tool.
import { spawn } from "node:child_process";

const PROGRAM = "claude-status";
const PASSED_ON = /^(session\.(status|error)|(permission|question)\.(asked|replied|rejected))$/;

/**
 * The fields that are read of an event's properties. Which of them are there depends on its type.
 * @typedef {object} Properties
 * @property {string} [id]
 * @property {string} [sessionID]
 * @property {string} [requestID]
 * @property {string} [permission]
 * @property {string} [reply]
 * @property {{ id: string, parentID?: string }} [info]
 * @property {{ tool?: string, callID?: string }} [part]
 * @property {{ callID?: string }} [tool]
 * @property {{ type: string }} [status]
 * @property {{ name: string }} [error]
 */

/** @param {string} json */
function run(json) {
  return new Promise((resolve) => {
    const child = spawn(PROGRAM, ["event", "opencode"], { stdio: ["pipe", "ignore", "ignore"] });
    child.on("error", resolve).on("close", resolve);
    child.stdin.on("error", () => {}).end(json);
  });
}

/** @param {{ directory: string }} context */
export const ClaudeStatus = async ({ directory }) => {
  const subagents = new Set();
  /** @type {string | undefined} */
  let planCall;
  /** @type {string | undefined} */
  let latest;
  let queue = Promise.resolve();

  return {
    /** @param {{ event: { type: string, properties: Properties } }} input */
    event: async ({ event: { type, properties: it } }) => {
      if (type.startsWith("session.") && it?.info?.parentID) subagents.add(it.info.id);
      if (it?.part?.tool === "plan_exit") planCall = it.part.callID;
      if (!PASSED_ON.test(type)) return;

      const json = JSON.stringify({
        type,
        cwd: directory,
        session: it.sessionID,
        isSubagent: subagents.has(it.sessionID),
        status: it.status?.type,
        request: it.requestID ?? it.id,
        tool: it.permission,
        isPlan: type === "question.asked" && planCall !== undefined && it.tool?.callID === planCall,
        reply: it.reply,
        error: it.error?.name,
      });
      // OpenCode says `busy` again at each step.
      if (json === latest) return;
      latest = json;
      // One at a time, so that they arrive in order.
      queue = queue.then(() => run(json)).catch(() => {});
    },
  };
};
