import { NexusError } from '../../protocol/errors.js';
import type { Environment } from '../../system/programs.js';
import { printable } from '../../text/strings.js';

/** For any git command but the checkout, which shows as a step of its launch and can be ended. */
const GIT_MS = 120_000;

export function git(cwd: string, env: Environment, ...args: string[]): Promise<string> {
  return runGit(args, { cwd, env, timeout: GIT_MS });
}

export async function runGit(
  args: string[],
  options: { cwd: string; env: Environment; timeout?: number; cancelSignal?: AbortSignal },
): Promise<string> {
  const { execa } = await import('execa');
  options.cancelSignal?.throwIfAborted();
  const { failed, stdout, stderr, shortMessage } = await execa('git', args, {
    ...options,
    extendEnv: false,
    stdin: 'ignore',
    reject: false,
  });
  if (failed)
    throw new NexusError('launch_failed', `git ${args[0]} failed: ${printable(stderr || (shortMessage ?? ''))}`);
  return stdout;
}

export function succeeds(command: Promise<unknown>): Promise<boolean> {
  return command.then(
    () => true,
    () => false,
  );
}
