import { createAssistantMessageEventStream } from "@earendil-works/pi-ai";
import { run } from "./run.js";

const PROVIDER = "claude-sessions";
const FREE = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

/** @typedef {{ id: string, cwd: string, isAttended: boolean }} Conversation */
/** @typedef {{ role: string, content: string | { text?: string }[] }} Message */

/** @param {any} pi */
export function registerProvider(pi) {
  /** @type {Conversation} */
  let conversation = { id: crypto.randomUUID(), cwd: process.cwd(), isAttended: false };
  let hasRelayed = false;
  const close = async () => {
    process.off("exit", close);
    if (hasRelayed) await run([...relayOf(conversation), "close"]).catch(() => {});
  };

  pi.on("session_start", (/** @type {unknown} */ _, /** @type {any} */ context) => {
    conversation = { id: context.sessionManager.getSessionId(), cwd: context.cwd, isAttended: context.hasUI };
  });
  pi.on("session_shutdown", close);
  // Claude Code holds the context and compacts it. Pi's request for a summary would reach it as a prompt.
  pi.on("session_before_compact", (/** @type {unknown} */ _, /** @type {any} */ context) =>
    context.model?.provider === PROVIDER ? { cancel: true } : undefined,
  );

  pi.registerProvider(PROVIDER, {
    api: PROVIDER,
    baseUrl: "tmux://local",
    apiKey: "unused",
    models: ["opus", "sonnet"].map((id) => ({
      id,
      name: `Claude Code (${id})`,
      reasoning: false,
      input: ["text"],
      cost: FREE,
      contextWindow: 1_000_000,
      maxTokens: 64_000,
    })),
    streamSimple(/** @type {any} */ model, /** @type {{ messages: Message[] }} */ context, /** @type {any} */ options) {
      const stream = createAssistantMessageEventStream();
      // Pi skips its shutdown event when its terminal has gone.
      if (!hasRelayed) process.once("exit", close);
      hasRelayed = true;
      relay(stream, conversation, model, newText(context.messages), options?.signal);
      return stream;
    },
  });
}

/** @param {Conversation} conversation */
const relayOf = (conversation) => ["relay", `--conversation=${conversation.id}`];

/**
 * What the user has said since the last reply. Claude Code remembers the rest.
 * @param {Message[]} messages
 */
function newText(messages) {
  return messages
    .slice(messages.findLastIndex(({ role }) => role === "assistant") + 1)
    .filter(({ role }) => role === "user")
    .flatMap(({ content }) => (typeof content === "string" ? content : content.flatMap(({ text }) => text ?? [])))
    .join("\n\n");
}

/**
 * Tool progress becomes thinking, so that Pi neither runs the tools nor takes them for the answer.
 * @param {ReturnType<typeof createAssistantMessageEventStream>} stream
 * @param {Conversation} conversation
 * @param {{ id: string, api: string, provider: string }} model
 * @param {string} prompt
 * @param {AbortSignal} [signal]
 */
async function relay(stream, conversation, model, prompt, signal) {
  const message = {
    role: "assistant",
    api: model.api,
    provider: model.provider,
    model: model.id,
    content: /** @type {object[]} */ ([]),
    stopReason: "pending",
    timestamp: Date.now(),
    usage: { ...FREE, totalTokens: 0, cost: { ...FREE, total: 0 } },
  };
  /** @type {(type: "thinking" | "text", content: string) => void} */
  const add = (type, content) => {
    const place = { contentIndex: message.content.length, partial: message };
    const block = { type, [type]: "" };
    message.content.push(block);
    stream.push({ type: `${type}_start`, ...place });
    block[type] = content;
    stream.push({ type: `${type}_delta`, delta: content, ...place });
    stream.push({ type: `${type}_end`, content, ...place });
  };
  /** @type {{ outcome?: string, answer?: string, message?: string }} */
  let result = {};
  const onLine = (/** @type {string} */ line) => {
    const event = JSON.parse(line);
    if (event.event === "tool_start") add("thinking", `${event.tool}: ${event.summary}`);
    if (event.event === "tool_end" && event.failed) add("thinking", `${event.tool} failed: ${event.summary}`);
    if (event.event === "result") result = event;
    if (event.outcome === "needs_you" && conversation.isAttended) add("thinking", event.message);
  };

  stream.push({ type: "start", partial: message });
  try {
    const args = [...relayOf(conversation), "turn", model.id, ...(conversation.isAttended ? ["--attended"] : [])];
    const { code, stderr } = await run(args, { cwd: conversation.cwd, input: prompt, signal, onLine });
    if (signal?.aborted) {
      await run([...relayOf(conversation), "abort"]);
      throw new Error("Request was aborted");
    }
    if (code !== 0) throw new Error(stderr || result.message || "claude-sessions was killed");
    add("text", result.answer ?? "");
    message.stopReason = "stop";
    stream.push({ type: "done", reason: "stop", message });
  } catch (error) {
    const reason = signal?.aborted || result.outcome === "interrupted" ? "aborted" : "error";
    Object.assign(message, { stopReason: reason, errorMessage: /** @type {Error} */ (error).message });
    stream.push({ type: "error", reason, error: message });
  }
  stream.end();
}
