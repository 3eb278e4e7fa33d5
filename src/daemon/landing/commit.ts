// Commits that are the user's own: with their identity, hooks and signature.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { NexusError } from '../../protocol/errors.js';
import { printable } from '../../text/strings.js';
import { GitError, type Git } from '../worktrees/git.js';

const OUTPUT_LENGTH = 4000;

export interface Wording {
  id: string;
  title: string;
  summary: string | null;
}

/** Git would not make the commit. Only a `hook` is something that an author can mend. */
export class CommitRefused extends Error {
  constructor(
    readonly by: 'hook' | 'signing' | 'identity',
    message: string,
  ) {
    super(message);
  }
}

/** Commits what is staged. If a hook will not have the title, the summary alone is tried, which an author can reword. */
export async function commitStaged(git: Git, { id, title, summary }: Wording, { trailer = false } = {}): Promise<void> {
  const commit = (...parts: (string | null)[]): Promise<string> => {
    const input = printable([...new Set(parts), trailer && `Nexus-Task: ${id}`].filter(Boolean).join('\n\n'));
    const untranslated = git.with({ input: `${input}\n` }).untranslated();
    return untranslated.run('commit', '--quiet', '--allow-empty', '--cleanup=whitespace', '--file=-');
  };
  try {
    await commit(title, summary).catch(async (error: unknown) => {
      const hook = resolve(git.cwd, await git.run('rev-parse', '--git-path', 'hooks/commit-msg'));
      const isHooks = error instanceof GitError && !error.wasKilled && refusalIn(error.output)?.by === 'hook';
      if (!summary || !isHooks || !existsSync(hook)) throw error;
      await commit(summary);
    });
  } catch (error) {
    throw (error instanceof GitError && !error.wasKilled && refusalIn(error.output)) || error;
  }
}

/** Throws unless git knows who commits here. */
export async function checkIdentity(git: Git): Promise<void> {
  if ((await git.ask('var', 'GIT_COMMITTER_IDENT')) === undefined) throw new NexusError('not_possible', NO_IDENTITY);
}

const NO_IDENTITY =
  'Git does not know who you are, so it cannot commit. Set that with "git config --global user.name NAME" and "git config --global user.email ADDRESS".';

function refusalIn(whole: string): CommitRefused | undefined {
  const output = whole.slice(-OUTPUT_LENGTH).trim();
  if (/^fatal: (Unable to create .*\.lock|cannot lock ref)/m.test(output)) return undefined;
  if (/^\*\*\* Please tell me who you are|^fatal: empty ident/m.test(output))
    return new CommitRefused('identity', NO_IDENTITY);
  if (/^fatal: (failed to write commit object|.*signingkey)/m.test(output))
    return new CommitRefused(
      'signing',
      `Git could not sign the commit. Make "git commit" work with no prompt:\n${output}`,
    );
  return new CommitRefused(
    'hook',
    `A git hook refused the commit${output ? `:\n${output}` : ', and did not say why.'}`,
  );
}
