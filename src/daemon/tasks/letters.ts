// What agents are told about tasks.
import type { StoredTask } from '../../protocol/stored-task.js';
import type { TaskError } from '../../protocol/task.js';
import { clip } from '../../text/strings.js';
import { someOf } from '../../text/words.js';
import type { Role } from './rules.js';

const SUMMARY_LENGTH = 4000;

const HOW = {
  author:
    'When it is done, call the nexus tool task_submit with a short summary. If you cannot go on, call task_blocked with the reason. Without those tools, run: nexus task submit -m SUMMARY (or --blocked -m REASON).',
  reviewer:
    'Give your verdict with the nexus tool task_verdict. Without that tool, run: nexus task submit -m COMMENTS (with --blocked to ask for changes).',
};

export function briefForAuthor({ id, text, noCode, into }: StoredTask, before: StoredTask[], check?: string): string {
  const reports = before.flatMap((each) =>
    each.summary ? `${each.id} (${each.title}): ${clip(each.summary, SUMMARY_LENGTH)}` : [],
  );
  const job = noCode
    ? 'Change no files: your summary is the result.'
    : `Work in this directory, which is a worktree of your own. You need not run git: Nexus commits your files${check ? `, runs \`${check}\`` : ''} and lands them on ${into}.`;
  return paragraphs(
    text,
    reports.length > 0 && `The agents of the tasks before this one reported:\n${reports.join('\n')}`,
    `This is the Nexus task ${id}. ${job} ${HOW.author}`,
  );
}

export function briefForReviewer({ id, text, summary, flagged }: StoredTask, range: string, patch: string): string {
  return paragraphs(
    `Review the work on the Nexus task ${id}. This directory has its files. Change none of them. ${HOW.reviewer} Ask for changes only where something is wrong or missing.`,
    `The task was:\n${text}`,
    `Its author says:\n${summary}`,
    flagged.length > 0 && `It changes tests or settings that decide what the check proves: ${someOf(flagged, 20)}.`,
    `This is \`git diff ${range}\`:\n${patch}`,
  );
}

export function reminder({ id }: StoredTask, role: Role): string {
  return `Your turn ended, and ${id} has no ${role === 'author' ? 'submission' : 'verdict'}. ${HOW[role]}`;
}

export function goOn({ id }: StoredTask, role: Role, why: string): string {
  return `${why} Your files are as you left them, so go on with ${id}. ${HOW[role]}`;
}

export function sentBack({ id, borrowed }: StoredTask, { message }: TaskError, output = ''): string {
  return paragraphs(
    `${borrowed ? 'Your work' : id} did not land. ${message}`,
    output !== '' && `The end of its output:\n${output}`,
    borrowed ? 'Fix that, and say when it is done.' : 'Fix that, then call task_submit again.',
  );
}

export function afterMerge({ into }: StoredTask, marked: string[], unmarked: string[]): string {
  if (marked.length + unmarked.length === 0)
    return `Nexus has merged ${into} into your worktree, and no file is in conflict now. See that your work still holds.`;
  return paragraphs(
    `Nexus has begun merging ${into} into your worktree, and will commit the result.`,
    marked.length > 0 && `Edit these files until no conflict marker is left: ${someOf(marked, 50)}.`,
    unmarked.length > 0 &&
      `These have no markers, as they are binary or one side has deleted them: ${someOf(unmarked, 50)}. \`git show MERGE_HEAD:FILE\` gives the version on ${into}. Keep, replace or delete each, and say why in your summary.`,
  );
}

export function newsForAdder({ id, title, state, into, landedAs, summary, error }: StoredTask): string {
  const how = state === 'landed' ? `landed on ${into} as ${landedAs?.slice(0, 7)}` : `is ${state}`;
  const said = state === 'stuck' || state === 'cancelled' ? error?.message : summary && `Its author says: ${summary}`;
  return paragraphs(`Your task ${id} (${title}) ${how}.`, said);
}

export function paragraphs(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}
