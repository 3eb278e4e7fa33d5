import { THIS_MACHINE } from '../protocol/address.js';
import { hasEnded, needsPerson, type Task, type TaskBoard, type TaskState } from '../protocol/task.js';
import { budgetWords } from '../text/budgets.js';
import type { Paint, Style } from '../text/paint.js';
import { oneLine, printable } from '../text/strings.js';
import { excerpt, grouped, indent, moment, someOf } from '../text/words.js';
import { factTable, table } from './table.js';

const CHECK_LINES = 20;
const STYLES: Record<TaskState, Style> = {
  queued: 'dim',
  working: 'cyan',
  checking: 'cyan',
  review: 'yellow',
  landed: 'green',
  published: 'green',
  answered: 'green',
  stuck: 'red',
  cancelled: 'dim',
};

function stateOf(task: Task, paint: Paint): string {
  const isHeld = task.heldBecause === 'unreachable' || (task.heldBecause !== null && needsPerson(task));
  return paint(isHeld ? 'yellow' : STYLES[task.state], `${task.state}${isHeld ? ', held' : ''}`);
}

function warningsOf({ flagged, conflicts, state }: Task): string[] {
  return [
    ...(flagged.length > 0 && !hasEnded(state) ? [`touches ${someOf(flagged)}`] : []),
    ...conflicts.map(({ task, files }) => `will conflict with ${task} in ${someOf(files)}`),
  ];
}

/** What a command that acted on a task prints. */
export function taskLine(task: Task, paint: Paint): string {
  const { id, state, detail, summary } = task;
  const said = oneLine((state === 'answered' ? summary : detail) ?? '');
  return `${id} is ${state === 'review' ? 'in ' : ''}${stateOf(task, paint)}.${said && ` ${said}`}`;
}

export function addedLine(task: Task, paint: Paint): string {
  return `${taskLine(task, paint)}${task.detail || hasEnded(task.state) ? '' : ' Watch it with "nexus top".'}`;
}

/** With the end of a check that failed, or the rest of an error. */
export function taskResult(task: Task, paint: Paint): string {
  const rest = task.error?.message.split('\n').slice(1).join('\n').trim() ?? '';
  const more = [failedOutput(task), printable(rest)].filter(Boolean).map((text) => indent(text));
  return [taskLine(task, paint), ...more].join('\n');
}

export function taskTable({ tasks, moreQueued }: TaskBoard, paint: Paint, whenEmpty: string): string {
  if (tasks.length === 0) return whenEmpty;
  const noteOf = (task: Task): string => {
    const said = task.state === 'review' ? '' : task.state === 'answered' ? task.summary : task.detail;
    return excerpt([...warningsOf(task), said].filter(Boolean).join('; '), 72);
  };
  const isSpread = tasks.some(({ machine }) => machine);
  const placeOf = ({ machine, agent, state }: Task): string =>
    machine ?? (agent && state !== 'queued' ? THIS_MACHINE : '');
  const rows = tasks.map((task) => [
    task.id,
    stateOf(task, paint),
    ...(isSpread ? [placeOf(task)] : []),
    task.harness,
    excerpt(task.title, 44),
    noteOf(task),
  ]);
  const more =
    moreQueued > 0 ? `\n${grouped(moreQueued)} more are queued. "nexus tasks --state queued" lists them.` : '';
  const { id } = tasks.find(({ state }) => state === 'review') ?? {};
  const next = id ? `\nRead ${id} with "nexus diff ${id}", then "nexus land ${id}".` : '';
  return (
    table([
      ['ID', 'STATE', ...(isSpread ? ['MACHINE'] : []), 'HARNESS', 'TITLE', 'DETAIL'].map((title) =>
        paint('dim', title),
      ),
      ...rows,
    ]) +
    more +
    next
  );
}

export function taskSheet(task: Task & { text: string }, paint: Paint): string {
  const { id, check, verdict, state } = task;
  const facts = {
    task: task.text,
    detail: task.detail,
    error: task.error && (task.error.message.includes('\n') || state !== 'stuck') && task.error.message,
    summary: task.summary,
    verdict: verdict && `${verdict.harness} ${verdict.approved ? 'approves' : 'has not approved'}: ${verdict.text}`,
    warnings: warningsOf(task).join('\n'),
    check: check && `${check.command} (${check.state})`,
    agent:
      task.agent &&
      `${task.agent}, whose record is in "nexus log ${task.machine && hasEnded(state) ? id : task.agent}"`,
    harness: task.harness,
    on: task.on,
    after: task.after.join(', '),
    attempts: task.attempts,
    budget: budgetWords(task.budgets),
    repository: task.repository,
    into: task.into,
    branch: state !== 'landed' && task.branch,
    commit: task.commit,
    added: `${moment(task.addedAt)} by ${task.addedBy}`,
  };
  const output = check?.state === 'running' ? lastLines(check.output) : failedOutput(task);
  return [
    `${paint('bold', id)} is ${state === 'review' ? 'in ' : ''}${stateOf(task, paint)} since ${moment(task.since)}`,
    factTable(facts, paint),
    ...(output ? [`\n${paint('dim', "The end of the check's output:")}`, indent(output)] : []),
  ].join('\n');
}

function failedOutput({ check }: Task): string {
  return check?.state === 'failed' ? lastLines(check.output) : '';
}

function lastLines(output: string): string {
  return printable(output).split('\n').slice(-CHECK_LINES).join('\n');
}
