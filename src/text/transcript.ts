// An agent's record as a conversation.
import type { PlanEntry, Row } from '../protocol/row.js';
import type { Paint } from './paint.js';
import { count, oneLine, printable } from './strings.js';
import { excerpt, grouped, indent, moment } from './words.js';

const TITLE_LENGTH = 100;
const DIFF_LINES = 40;
const CHECKBOXES: Record<PlanEntry['status'], string> = { pending: '[ ]', in_progress: '[~]', completed: '[x]' };

type RowOf<Kind> = Extract<Row, { kind: Kind }>;

/** Turns rows into text, one after another. It names each new speaker, and does not repeat text that it streamed. */
export class Transcript {
  #speaker?: string;
  /** The kind and text of the deltas printed since the last row. */
  #streamed?: Pick<RowOf<'delta'>, 'of' | 'text'>;

  constructor(
    private readonly agent: string,
    private readonly paint: Paint,
  ) {}

  /** The text to append for this row. It ends with a newline, except after a delta. */
  add(row: Row): string {
    if (row.kind === 'delta') return this.#stream(row);
    const rest = this.#streamRest(row);
    const streamed = this.#streamed;
    this.#streamed = undefined;
    const lineEnd = streamed && !streamed.text.endsWith('\n') ? '\n' : '';
    const isEcho = streamed?.of === row.kind && 'text' in row && oneLine(row.text) === oneLine(streamed.text);
    const body = isEcho ? '' : describeRow(row, this.paint);
    return rest + lineEnd + (body && `${this.#heading(row)}${indent(body)}\n`);
  }

  /** A stored row may overtake its last deltas. What they held is then printed, and not the whole text again. */
  #streamRest(row: Row): string {
    const { of, text: start = '' } = this.#streamed ?? {};
    if (!of || row.kind !== of || !('text' in row)) return '';
    const [whole, shown] = [printable(row.text).trim(), start.trimStart()];
    const text = whole.startsWith(shown) ? whole.slice(shown.length) : '';
    return text && this.#stream({ ...row, kind: 'delta', of, text });
  }

  #stream(row: RowOf<'delta'>): string {
    const earlier = this.#streamed;
    const continues = earlier?.of === row.of;
    const midLine = earlier !== undefined && !earlier.text.endsWith('\n');
    const text = printable(row.text);
    this.#streamed = { of: row.of, text: (continues ? earlier.text : '') + text };
    const shown = continues && midLine ? indent(`-${text}`).slice('  -'.length) : indent(text);
    return `${midLine && !continues ? '\n' : ''}${this.#heading(row)}${row.of === 'thinking' ? this.paint('dim', shown) : shown}`;
  }

  #heading(row: Row): string {
    if (row.kind === 'notice' || row.kind === 'turn_end') return '';
    const speaker = row.kind === 'input' ? row.from : row.kind === 'command' ? 'human' : this.agent;
    if (speaker === this.#speaker && row.kind !== 'input') return '';
    const gap = this.#speaker === undefined ? '' : '\n';
    this.#speaker = speaker;
    const name = this.paint(['bold', speaker === this.agent ? 'green' : 'cyan'], oneLine(speaker));
    return `${gap}${name} ${this.paint('dim', moment(row.at))}\n`;
  }
}

/** One row, without its speaker. */
function describeRow(row: Row, paint: Paint): string {
  switch (row.kind) {
    case 'input':
    case 'text':
    case 'delta':
      return printable(row.text).trim();
    case 'thinking':
      return eachLine(`(thinking) ${printable(row.text).trim()}`, (line) => paint('dim', line));
    case 'notice':
      return paint('yellow', `· ${oneLine(row.text)}`);
    case 'command':
      return `/${oneLine(row.name).replace(/^\//, '')}`;
    case 'plan':
      return row.entries.map(({ status, text }) => `${CHECKBOXES[status]} ${oneLine(text)}`).join('\n');
    case 'tool':
      return (
        toolLine(row, paint) + (row.diff && row.status === 'completed' ? `\n${indent(diffLines(row.diff, paint))}` : '')
      );
    case 'turn_end':
      return paint(row.outcome === 'failed' ? 'red' : 'dim', `· ${turnSummary(row)}`);
  }
}

export function turnSummary({ turn, outcome, usage, error, earlier }: RowOf<'turn_end'>): string {
  if (earlier) return `turn ${turn}, from before this agent`;
  const tokens = usage ? `, ${grouped(usage.inputTokens)} tokens in, ${grouped(usage.outputTokens)} out` : '';
  return `turn ${turn} ${outcome}${tokens}${error ? `: ${excerpt(error.message, 200)}` : ''}`;
}

function toolLine({ tool, name, title, input, status, output }: RowOf<'tool'>, paint: Paint): string {
  const mark = { running: paint('cyan', '…'), completed: paint('green', '✓'), failed: paint('red', '✗') }[status];
  const kind = tool === 'other' && name !== title ? oneLine(name) : tool;
  // A bare name says little, least of all for a message to another agent.
  const subject = title === name && Object.keys(input).length > 0 ? `${name} ${JSON.stringify(input)}` : title;
  const why = status === 'failed' && output.trim() ? paint('dim', ` (${excerpt(output, 60)})`) : '';
  return `${mark} ${paint('bold', kind)} ${excerpt(subject, TITLE_LENGTH)}${why}`;
}

function diffLines(diff: string, paint: Paint): string {
  const lines = printable(diff).trimEnd().split('\n');
  const colour = (line: string): string =>
    paint(line.startsWith('+') ? 'green' : line.startsWith('-') ? 'red' : 'dim', line);
  const rest = lines.length > DIFF_LINES ? [paint('dim', `… ${count(lines.length - DIFF_LINES, 'more line')}`)] : [];
  return [...lines.slice(0, DIFF_LINES).map(colour), ...rest].join('\n');
}

function eachLine(text: string, change: (line: string) => string): string {
  return text.split('\n').map(change).join('\n');
}
