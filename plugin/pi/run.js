import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

/**
 * Runs `claude-sessions` to its end. An abort ends the command, and leaves Claude running.
 * @param {string[]} args
 * @param {{ cwd?: string, input?: string, signal?: AbortSignal, onLine?: (line: string) => void }} options
 * @returns {Promise<{ code: number | null, stdout: string, stderr: string }>}
 */
export function run(args, { cwd, input, signal, onLine } = {}) {
  return new Promise((resolve, reject) => {
    // Detached, so that a terminal that closes does not cut a command short.
    const child = spawn("claude-sessions", args, { cwd, signal, detached: true });
    let stdout = "";
    let stderr = "";
    child.stdout.setEncoding("utf8").on("data", (text) => (stdout += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (stderr += text));
    if (onLine) createInterface({ input: child.stdout }).on("line", onLine);
    // It refuses a prompt that is too large without reading it all.
    child.stdin.on("error", () => {}).end(input);
    child.on("error", (error) => {
      if (!signal?.aborted) reject(new Error(`cannot run claude-sessions; is it on PATH? ${error.message}`));
    });
    child.on("close", (code) => resolve({ code, stdout: stdout.trimEnd(), stderr: stderr.trimEnd() }));
  });
}
