// The files through which Qwen's TUI is set up and followed. They are all in the run's scratch directory.
import { existsSync, fstatSync, mkdirSync, openSync, readFileSync, readSync, watch, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import stripJsonComments from 'strip-json-comments';
import { parseJson } from '../../../system/json.js';

/**
 * Qwen expands "@file" in a plain prompt, runs it in shell mode, and puts it back in the composer after Esc. What
 * follows a skill is spared all that. One skill would save it in the project; two pass it on as it is.
 */
export const AS_TEXT = '/nexus-mail /nexus-mail ';
const SKILL = `---
name: nexus-mail
description: Nexus hands over mail with this
disable-model-invocation: true
---
That directory is of no use. Mail follows.`;

interface Defaults {
  ui?: object;
  skills?: { directories?: string[] };
  hooks?: Record<string, { hooks?: { name?: string }[] }[]>;
}

/** Adds the skill and the hooks to the machine's defaults, the layer of settings that all others are merged over. */
export function prepare(scratch: string, env: NodeJS.ProcessEnv): void {
  const system = process.platform === 'darwin' ? '/Library/Application Support/QwenCode' : '/etc/qwen-code';
  const beside = env.QWEN_CODE_SYSTEM_SETTINGS_PATH ? dirname(env.QWEN_CODE_SYSTEM_SETTINGS_PATH) : system;
  const path = env.QWEN_CODE_SYSTEM_DEFAULTS_PATH || join(beside, 'system-defaults.json');
  const theirs = (existsSync(path) ? JSON.parse(stripJsonComments(readFileSync(path, 'utf8'))) : {}) as Defaults;
  const [log, flag] = ['hooks.jsonl', 'halt'].map((name) => asWord(join(scratch, name)));
  const tell = `hook=$(cat); printf '{"pid":%s,"hook":%s}\\n' "$PPID" "$hook" >> ${log}`;
  // It stops one request, and never the prompt of a new turn.
  const halt = `case $hook in *'"submitted_prompt":'*) ;; *) if rm ${flag} 2>/dev/null; then echo 'Nexus ended this turn.' >&2; exit 2; fi ;; esac`;
  const commands = {
    SessionStart: tell,
    Stop: tell,
    StopFailure: tell,
    Notification: tell,
    UserPromptSubmit: `${tell}; ${halt}`,
  };
  const hooks = { ...theirs.hooks };
  for (const [event, command] of Object.entries(commands)) {
    // An agent that another has launched inherits that one's file.
    const others = hooks[event]?.filter((group) => group.hooks?.[0]?.name !== 'nexus') ?? [];
    const ours = { type: 'command', name: 'nexus', command };
    hooks[event] = [...others, { hooks: [ours] }];
  }
  // By a variable, since Qwen would expand one within the path.
  const directories = new Set([...(theirs.skills?.directories ?? []), '$NEXUS_QWEN_SKILLS']);
  const skills = { ...theirs.skills, directories: [...directories] };
  // On the screen, a suggestion in the prompt cannot be told from a draft.
  const ui = { enableFollowupSuggestions: false, ...theirs.ui };
  mkdirSync(join(scratch, 'skills/nexus-mail'), { recursive: true });
  writeFileSync(join(scratch, 'skills/nexus-mail/SKILL.md'), SKILL);
  writeFileSync(join(scratch, 'defaults.json'), JSON.stringify({ ...theirs, hooks, skills, ui }), { mode: 0o600 });
  for (const name of ['input.jsonl', 'hooks.jsonl']) writeFileSync(join(scratch, name), '');
}

/** Quoted for a shell, and so that Qwen finds no "$NAME" to expand first. */
function asWord(text: string): string {
  return `'${text.replace(/['$]/g, (sign) => (sign === '$' ? "$''" : "'\\''"))}'`;
}

/** Each call gives the lines that the file has gained. It need not exist yet, and is watched once it has been read. */
export function tail<Line>(path: string, onChange: () => void): () => Line[] {
  const decoder = new StringDecoder();
  let [file, offset, rest] = [-1, 0, ''];
  return () => {
    if (file === -1 && !existsSync(path)) return [];
    if (file === -1) {
      file = openSync(path, 'r');
      watch(path, onChange);
    }
    const added = Buffer.alloc(Math.max(0, fstatSync(file).size - offset));
    offset += readSync(file, added, 0, added.length, offset);
    const lines = (rest + decoder.write(added)).split('\n');
    rest = lines.pop() ?? '';
    return lines.flatMap((line) => (parseJson(line) as Line | undefined) ?? []);
  };
}
