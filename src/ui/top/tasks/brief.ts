// What is said of the selected task above its diff.
import { hasEnded, needsPerson, type Task, type TaskCheck } from '../../../protocol/task.js';
import type { Paint, Style } from '../../../text/paint.js';
import { clip, printable, visible } from '../../../text/strings.js';
import { excerpt, someOf } from '../../../text/words.js';
import { cut, wrap } from '../cells.js';
import type { Size } from '../layout.js';
import { MOST_CHARACTERS } from '../tail.js';
import { TASK_LOOKS } from './list.js';
import { stageOf } from './order.js';

const CHECKS: Record<TaskCheck['state'], { words: string; style: Style }> = {
  running: { words: '◐ Checking', style: 'magenta' },
  passed: { words: '✓ Check passed', style: 'green' },
  failed: { words: '✗ Check failed', style: 'red' },
};
const FEWEST_OUTPUT_LINES = 3;

/** The output of a check that runs or has failed takes what the rest leaves of that height. */
export function briefLines(task: Task, { width, height }: Size, paint: Paint): string[] {
  const { title, summary, check } = task;
  const lines = [
    ...paragraph(title, width).map((line) => paint('bold', line)),
    ...standingLines(task, width, paint),
    ...paragraph(summary ?? '', width),
    ...remarks(task, paint).flatMap((remark) => wrap(remark, width)),
  ];
  if (!check) return lines;
  return [...lines, ...checkLines(check, { width, height: height - lines.length }, paint)];
}

/** Where it stands and what to do next, then as much of why it is stuck as that leaves out. */
function standingLines(task: Task, width: number, paint: Paint): string[] {
  const { detail, error, state } = task;
  const { style } = TASK_LOOKS[stageOf(task)];
  return [detail ?? '', state === 'stuck' && error ? unsaid(error.message, detail ?? '') : '']
    .flatMap((text) => paragraph(printable(text), width - 2))
    .map((line) => `${paint(style, '┃')} ${needsPerson(task) ? paint(style, line) : line}`);
}

/** A detail begins with the error's first line, or with as much of it as fits. */
function unsaid(message: string, detail: string): string {
  const start = detail.slice(0, Math.max(0, detail.lastIndexOf('…')));
  if (start && message.startsWith(start)) return `…${message.slice(start.lastIndexOf(' ') + 1)}`;
  const [first = '', ...rest] = message.split('\n');
  return detail.includes(first.replace(/:$/, '')) ? rest.join('\n') : message;
}

function remarks({ state, verdict, flagged, conflicts }: Task, paint: Paint): string[] {
  const said = verdict && `${excerpt(verdict.harness, 24)} ${verdict.approved ? 'approves' : 'objects'}:`;
  const judged = said && paint(verdict.approved ? 'green' : 'red', `${verdict.approved ? '✓' : '✗'} ${said}`);
  const warning = (words: string, files: string[]): string =>
    `${paint('yellow', `▲ ${words}:`)} ${safe(someOf(files, 10))}`;
  const warnings = [
    ...(flagged.length > 0 ? [warning('Touches tests, CI or settings', flagged)] : []),
    ...conflicts.map(({ task, files }) => warning(`Will conflict with ${task}`, files)),
  ];
  return [...(judged ? [`${judged} ${safe(verdict.text)}`] : []), ...(hasEnded(state) ? [] : warnings)];
}

function checkLines({ command, state, output }: TaskCheck, { width, height }: Size, paint: Paint): string[] {
  const { words, style } = CHECKS[state];
  const heading = cut(`${paint(style, `${words}:`)} ${excerpt(command, width)}`, width);
  if (state === 'passed' || !output.trim()) return [heading];
  const room = Math.max(FEWEST_OUTPUT_LINES, height - 1);
  const last = printable(output).trimEnd().split('\n').slice(-room);
  const lines = last.flatMap((line) => wrap(line.slice(-width * room), width - 2));
  return [heading, ...lines.slice(-room).map((line) => `${paint('dim', '│')} ${line}`)];
}

function paragraph(text: string, width: number): string[] {
  return text.trim() ? wrap(safe(text), width) : [];
}

function safe(text: string): string {
  return visible(clip(text.trim(), MOST_CHARACTERS));
}
