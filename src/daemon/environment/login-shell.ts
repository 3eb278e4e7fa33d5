// What a new terminal in a directory would have.
import { userInfo } from 'node:os';
import * as z from 'zod';
import { environment } from '../../protocol/agent.js';
import { deferred, within } from '../../system/deferred.js';
import { pick } from '../../system/environment.js';
import { parseJson } from '../../system/json.js';
import { signal } from '../../system/processes.js';
import { findProgram, nodeProgram, type Environment } from '../../system/programs.js';

const SHELL_MS = 10_000;
const DRAIN_MS = 200;
const OUTPUT_LENGTH = 4 * 1024 * 1024;
const FENCE = '\u001fnexus\u001f';
/** What login itself would set. The daemon's other variables came with whichever command started it. */
const AT_LOGIN = /^(HOME|USER|LOGNAME|TERM|LANG|TMPDIR|TMUX_TMPDIR|XDG_RUNTIME_DIR|NEXUS_(HOME|PORTABLE))$/;

export function loginBasics(): Environment {
  return pick(process.env, (name) => AT_LOGIN.test(name));
}

/** Empty if the shell gives no answer. `stored` has the PATH and SHELL of the launch. */
export async function askLoginShell(stored: Environment, cwd: string): Promise<Environment> {
  const shell = [stored.SHELL, process.env.SHELL].find((each) => each && findProgram(each, stored)) ?? usersShell();
  const env = {
    ...loginBasics(),
    PATH: stored.PATH ?? '/usr/bin:/bin',
    SHELL: shell,
    // Many start-up files go into tmux unless they seem to be in it.
    TMUX: '/dev/null/none,0,0',
    // As variables, these need no quoting, which differs from shell to shell.
    NEXUS_NODE: nodeProgram(stored),
    NEXUS_PRINT: `process.stdout.write(['', JSON.stringify(process.env), ''].join(${JSON.stringify(FENCE)}))`,
  };
  // Variables are often set for interactive shells alone, but those files may also wait for a terminal.
  for (const flags of [['-l', '-i'], ['-l'], []]) {
    const { output } = await capture(shell, [...flags, '-c', 'exec "$NEXUS_NODE" -e "$NEXUS_PRINT"'], cwd, env);
    const found = environment.safeParse(parseJson(output.split(FENCE)[1] ?? '')).data;
    if (found) return found;
  }
  return {};
}

/** The environment after direnv has entered the directory. Its hook runs at a prompt, which `-c` never shows. */
export async function askDirenv(env: Environment, cwd: string): Promise<{ env: Environment; failed: boolean }> {
  const direnv = findProgram('direnv', env);
  const { output = '', failed = true } = direnv ? await capture(direnv, ['export', 'json'], cwd, env) : {};
  const changes = z.record(z.string(), z.string().nullable()).safeParse(parseJson(output)).data ?? {};
  const after = Object.entries({ ...env, ...changes }).filter(([, value]) => value !== null);
  return { env: Object.fromEntries(after) as Environment, failed };
}

function usersShell(): string {
  try {
    return userInfo().shell ?? '/bin/sh';
  } catch {
    // In a container, the user may have no entry.
    return '/bin/sh';
  }
}

/** A helper that it leaves running, such as a key agent, may hold its output open, so only its exit is waited for. */
async function capture(
  program: string,
  args: string[],
  cwd: string,
  env: Environment,
): Promise<{ output: string; failed: boolean }> {
  const { execa } = await import('execa');
  const options = { cwd, env, extendEnv: false, stdin: 'ignore', stderr: 'ignore', buffer: false } as const;
  const child = execa(program, args, { ...options, detached: true, reject: false });
  if (child.pid === undefined) return { output: '', failed: true };
  let output = '';
  child.stdout.setEncoding('utf8').on('data', (text: string) => (output = (output + text).slice(-OUTPUT_LENGTH)));
  const exited = deferred<true>();
  child.once('exit', () => exited.resolve(true));
  if (!(await within(SHELL_MS, exited.promise))) signal(-child.pid, 'SIGKILL');
  await within(DRAIN_MS, child);
  child.stdout.destroy();
  return { output, failed: child.exitCode !== 0 };
}
