// The text that `nexus init` writes. A commented key is valid as it stands, once its "# " is gone.
import type { InitChoices } from '../../ui/init.js';

/** `example` is the harness to show if none is installed. */
export function tablesFor({ harness, reviewer, check, setup }: InitChoices, example: string): string {
  const work = [
    '# How tasks are worked on and landed. Add one with: nexus task add "TEXT"',
    '[work]',
    harness
      ? line('harness', harness, 'works on each task, in a worktree of its own')
      : line('# harness', example, 'none was installed; see "nexus harness list"'),
    check
      ? line('check', check, 'has to pass on the merged result')
      : line('# check', 'make test', 'none was found; without one, tasks land unchecked'),
    ...(reviewer ? [line('# reviewer', reviewer, 'reads each diff before you do')] : []),
    line('# parallel', 3, 'tasks under way at once'),
    line('# land', 'auto', 'a task that passes lands without waiting for "nexus land"'),
  ];
  const worktree = setup ? ['', '[worktree]', line('setup', setup, 'runs in each fresh worktree')] : [];
  return [...work, ...worktree, ''].join('\n');
}

/** What to add to a file's text: a blank line and the tables, with the line ends that it has. */
export function additionTo(text: string, tables: string): string {
  const gap = text.trim() === '' || /\n\r?\n$/.test(text) ? '' : text.endsWith('\n') ? '\n' : '\n\n';
  return (gap + tables).replaceAll('\n', text.includes('\r\n') ? '\r\n' : '\n');
}

function line(key: string, value: string | number, comment: string): string {
  return `${`${key} = ${JSON.stringify(value)}`.padEnd(24)} # ${comment}`;
}
