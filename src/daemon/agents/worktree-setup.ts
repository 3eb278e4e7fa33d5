// Makes a new worktree ready to run: the ignored files that it needs, then the set-up command.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { NexusError } from '../../protocol/errors.js';
import { within } from '../../system/deferred.js';
import type { Environment } from '../../system/programs.js';
import { printable } from '../../text/strings.js';
import type { Worktree } from './worktrees.js';

const OUTPUT_LENGTH = 2000;
const LINE_EVERY_MS = 500;
const DRAIN_MS = 200;

export async function copyFiles({ path, repository }: Worktree, names: string[], signal: AbortSignal): Promise<void> {
  for (const name of names.map((each) => relative(repository, resolve(repository, each)))) {
    if (name === '' || name.split('/')[0] === '..') {
      throw new NexusError(
        'launch_failed',
        `The worktree setting "copy" names "${name}", which is not inside the repository.`,
      );
    }
    const source = join(repository, name);
    const options = { recursive: true, verbatimSymlinks: true, filter: () => !signal.aborted };
    if (existsSync(source)) await cp(source, join(path, name), options);
  }
}

interface Running {
  env: Environment;
  signal: AbortSignal;
  onStart: (pid: number) => void;
  /** The latest line of its output, at most twice a second. */
  onLine: (line: string) => void;
}

/** It may take any time. Whoever aborts the signal ends its processes. */
export async function runSetup(
  { path }: Worktree,
  command: string,
  { env, signal, onStart, onLine }: Running,
): Promise<void> {
  const { execa } = await import('execa');
  signal.throwIfAborted();
  const setup = execa(command, {
    shell: true,
    cwd: path,
    env,
    extendEnv: false,
    stdin: 'ignore',
    all: true,
    buffer: false,
    detached: true,
    reject: false,
  });
  if (setup.pid === undefined)
    throw new NexusError('launch_failed', `The set-up did not start: ${(await setup).shortMessage}`);
  let [output, shown] = ['', ''];
  setup.all.setEncoding('utf8').on('data', (text: string) => (output = (output + text).slice(-OUTPUT_LENGTH)));
  onStart(setup.pid);
  const timer = setInterval(() => {
    const line = printable(output.split(/[\r\n]/).findLast((each) => each.trim() !== '') ?? '').trim();
    if (line !== shown) onLine((shown = line));
  }, LINE_EVERY_MS);
  await once(setup, 'exit', { signal }).finally(() => clearInterval(timer));
  if (setup.exitCode === 0) return;
  // Something that it left running may hold its output open for ever.
  await within(DRAIN_MS, setup);
  const how = setup.signalCode ? `was killed by ${setup.signalCode}` : `exited with code ${setup.exitCode}`;
  throw new NexusError(
    'launch_failed',
    `The worktree's set-up command "${command}" ${how}:\n${printable(output).trimEnd()}`,
  );
}
