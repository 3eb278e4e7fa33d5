// What `nexus init` asks of git.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { execa, type ResultPromise } from 'execa';
import { NexusError } from '../../protocol/errors.js';
import { whyNoCheckout } from '../../text/tasks.js';
import type { TopFiles } from './commands.js';

export interface Checkout {
  top: string;
  hasCommit: boolean;
  files: TopFiles;
}

export async function findCheckout(cwd: string): Promise<Checkout> {
  const { failed, stdout: top, stderr, code } = await git(cwd, 'rev-parse', '--show-toplevel');
  const why = code === 'ENOENT' ? 'git is not on the PATH. Install it.' : whyNoCheckout(cwd, stderr);
  if (failed) throw new NexusError('not_possible', `Tasks need a checkout, and ${why}`);
  const hasCommit = !(await git(top, 'rev-parse', '--verify', '--quiet', 'HEAD')).failed;
  // A fresh worktree has only what git tracks, so a lock file that is merely there must not count.
  const which = hasCommit ? [] : ['--cached', '--others', '--exclude-standard'];
  const listed = (await git(top, 'ls-files', '-z', ...which, '--', ':(glob)*')).stdout.split('\0');
  const names = listed.filter((name) => statSync(join(top, name), { throwIfNoEntry: false })?.isFile());
  const read = (name: string): string => new TextDecoder().decode(readFileSync(join(top, name)));
  return { top, hasCommit, files: { names, read } };
}

function git(cwd: string, ...args: string[]): ResultPromise<{ reject: false }> {
  return execa('git', args, { cwd, env: { LC_ALL: 'C' }, reject: false });
}
