// What the stand-in agents do with a prompt. It may hold directives, which run in order:
//   [[say TEXT]]  [[think TEXT]]   stream text or thinking
//   [[shell COMMAND]]              run a shell tool
//   [[ask TITLE]]                  ask for approval, then say "allowed" or "denied"
//   [[mcp TOOL JSON]]              call a tool of the nexus MCP server and say its result
//   [[hold FILE]]                  say "holding", then wait until the file exists or the turn is cut
//   [[silent FILE]]                the same, without a word
//   [[work MILLISECONDS]]          take some time, unless the turn is cut
//   [[history]]                    say the earlier prompts of this conversation
//   [[limit]]  [[fail]]            end the turn with a typed provider limit, or another provider error
//   [[limit FILE]]  [[cost USD]]   over ACP only: a limit while that file exists; report the session's cost so far
//   [[login]]  [[dialog FILE]]     in the TUI only: have its login refused; show a dialog until the file exists
//   [[exit CODE]]                  end the process
// With none, the agent says "echo: " and the bodies.
import { existsSync, watch } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';

/** @returns {{verb: string, argument: string}[]} */
export function readScript(prompt) {
  const steps = [...prompt.matchAll(/\[\[(\w+) ?(.*?)\]\]/gs)].map(([, verb, argument]) => ({ verb, argument }));
  if (steps.length > 0) return steps;
  const bodies = [...prompt.matchAll(/<nexus [^>]*>(.*?)<\/nexus>/gs)].map(([, body]) => body);
  return [{ verb: 'say', argument: `echo: ${bodies.length > 0 ? bodies.join(' | ') : prompt}` }];
}

/** Resolves when the file exists or the signal aborts. */
export function untilFile(file, signal) {
  return new Promise((resolve) => {
    const check = () => (existsSync(file) || signal.aborted) && resolve(watcher.close());
    const watcher = watch(dirname(file), check);
    signal.addEventListener('abort', check);
    check();
  });
}

export function work(milliseconds, signal) {
  return delay(Number(milliseconds), undefined, { signal }).catch(() => {});
}
