import { run } from "./run.js";

/** @type {(type: string, description: string) => object} */
const field = (type, description) => ({ type, description });
const session = field("string", "The session's name or id");

/** @type {(name: string, value: unknown) => string[]} */
const flag = (name, value) => (value === undefined ? [] : [`--${name}=${value}`]);

/**
 * Each is one command. `text` goes to its stdin.
 * @type {{ name: string, description: string, properties: object, required: string[], args: (input: any) => string[] }[]}
 */
const TOOLS = [
  {
    name: "start",
    description: "Start an interactive Claude Code session in tmux. Returns once it is ready for a prompt.",
    properties: {
      name: field("string", "What to call it"),
      folder: field("string", "The project's folder, if not this one"),
      model: field("string", "Such as opus or sonnet"),
    },
    required: ["name"],
    args: ({ name, folder = ".", model }) => ["new", "-d", "--json", ...flag("name", name), ...flag("model", model), asPath(folder)],
  },
  {
    name: "send",
    description: "Give a Claude Code session a prompt, and return its final answer.",
    properties: {
      session,
      text: field("string", "The prompt"),
      wait: field("boolean", "False to return at once, and get the answer from claude_wait"),
      timeout: field("number", "Seconds after which to stop waiting. Claude carries on"),
    },
    required: ["session", "text"],
    args: ({ session, wait = true, timeout }) => ["send", ...(wait ? ["--wait"] : []), ...flag("timeout", timeout), "--", session, "-"],
  },
  {
    name: "wait",
    description: "Return the final answer to a Claude Code session's last prompt, waiting for it if need be.",
    properties: { session, timeout: field("number", "Seconds after which to stop waiting") },
    required: ["session"],
    args: ({ session, timeout }) => ["wait", ...flag("timeout", timeout), "--", session],
  },
  {
    name: "steer",
    description: "Add a message to the turn that a Claude Code session is running.",
    properties: { session, text: field("string", "The message") },
    required: ["session", "text"],
    args: ({ session }) => ["steer", "--", session, "-"],
  },
  {
    name: "capture",
    description: "Show the screen of a Claude Code session.",
    properties: { session, lines: field("integer", "Only this many of the last lines") },
    required: ["session"],
    args: ({ session, lines }) => ["capture", ...flag("lines", lines), "--", session],
  },
  {
    name: "status",
    description: "List the live Claude Code sessions, with the state of each.",
    properties: {},
    required: [],
    args: () => ["ls", "--json"],
  },
];

/** `new` hands what follows `--` to Claude Code, so a folder must not look like a flag. */
const asPath = (/** @type {string} */ folder) => (folder.startsWith("-") ? `./${folder}` : folder);

/** @param {any} pi */
export function registerTools(pi) {
  for (const { name, description, properties, required, args } of TOOLS) {
    pi.registerTool({
      name: `claude_${name}`,
      label: `Claude ${name}`,
      description,
      parameters: { type: "object", properties, required },
      /** @type {(id: string, input: any, signal: AbortSignal, onUpdate: unknown, context: { cwd: string }) => Promise<object>} */
      async execute(_id, input, signal, _onUpdate, { cwd }) {
        const { code, stdout, stderr } = await run(args(input), { cwd, input: input.text, signal });
        if (code !== 0) throw new Error(stderr || "Aborted. Claude carries on.");
        return { content: [{ type: "text", text: stdout || "Done." }], details: {} };
      },
    });
  }
}
