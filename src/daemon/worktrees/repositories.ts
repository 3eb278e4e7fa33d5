// The repositories within a worktree: submodules, clones and bare ones, in ignored folders too.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { NexusError } from '../../protocol/errors.js';
import { printable } from '../../text/strings.js';

/** Each `.git` below a directory, and each git directory that goes by another name. */
export async function findRepositories(directory: string): Promise<string[]> {
  if (!existsSync(directory)) return [];
  const { execa } = await import('execa');
  // It does not stop at a `.git`, which holds the repositories of its own submodules.
  const wanted = ['(', '-name', '.git', '-o', '-name', 'HEAD', '-type', 'f', ')', '-print0'];
  const { failed, stdout, stderr } = await execa('find', [directory, ...wanted], { reject: false });
  if (failed) throw new NexusError('not_possible', `not all of it can be read (${printable(stderr).split('\n')[0]})`);
  const found = stdout.split('\0').flatMap((path) => {
    if (basename(path) === '.git') return dirname(path) === directory ? [] : path;
    return path !== '' && isGitDirectory(dirname(path)) ? dirname(path) : [];
  });
  return [...new Set(found)].sort();
}

export function isGitDirectory(path: string): boolean {
  return ['HEAD', 'objects', 'refs'].every((part) => existsSync(join(path, part)));
}
