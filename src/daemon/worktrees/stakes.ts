// A survey in words.
import { count } from '../../text/strings.js';
import { someOf } from '../../text/words.js';
import type { Part, Survey } from './survey.js';

/** The work that exists nowhere else, one phrase for each kind. Empty if there is none. */
export function workIn({ own, nested, unmerged }: Survey, { naming = false } = {}): string[] {
  const inPart = ({ name, files, operation, commits }: Part): string[] => {
    const where = name && ` in ${name}`;
    return [
      files.length > 0 &&
        `uncommitted changes in ${count(files.length, 'file')}${where}${naming ? ` (${someOf(files)})` : ''}`,
      operation !== undefined && `an unfinished ${operation}${where}`,
      commits > 0 && `${count(commits, 'commit')}${where} that no other repository has`,
    ].filter((phrase) => phrase !== false);
  };
  return [
    ...(own ? inPart(own) : []),
    ...(unmerged > 0 ? [`${count(unmerged, 'commit')} that no other branch has`] : []),
    ...nested.flatMap(inPart),
  ];
}

/** Why a worktree stays, or null if it may go. */
export function reasonToKeep(found: Survey, users: string[], { force = false, isCopied = false } = {}): string | null {
  const work = force ? [] : workIn(isCopied ? { ...found, own: undefined, unmerged: 0 } : found);
  return (
    [...(work.length > 0 ? [`it has ${work.join(', and ')}`] : []), ...users, ...found.obstacles].join('; ') || null
  );
}
