// The table of agents.
import prettyMs from 'pretty-ms';
import type { Agent } from '../../protocol/agent.js';
import { labelOf } from '../../protocol/names.js';
import { newsOf, standingOf, standingSince, type Standing } from '../../protocol/standing.js';
import type { Paint, Style } from '../../text/paint.js';
import { count } from '../../text/strings.js';
import { excerpt, moment } from '../../text/words.js';
import { fill, fit } from './cells.js';
import { windowStart, type Size } from './layout.js';
import { listed, positionIn, type State } from './state.js';

/** Each state has a shape as well as a colour. */
export const LOOKS: Record<Standing, { mark: string; style: Style }> = {
  waiting: { mark: '◆', style: 'yellow' },
  failed: { mark: '✗', style: 'red' },
  done: { mark: '✓', style: 'magenta' },
  limited: { mark: '▲', style: 'red' },
  busy: { mark: '●', style: 'cyan' },
  starting: { mark: '◌', style: 'cyan' },
  idle: { mark: '○', style: 'green' },
  offline: { mark: '·', style: 'dim' },
};

interface Column {
  title: string;
  width: number;
  align?: 'right';
  /** On a list narrower than this, the column makes room for the others. */
  from?: number;
  text(agent: Agent): string;
  style?(agent: Agent): Style | undefined;
}

const GAP = '  ';
/** The selection's mark at the left, and the end of its bar at the right. */
const MARGINS = 3;

export function listLines(state: State, { width, height }: Size, now: number, paint: Paint): string[] {
  const agents = listed(state);
  const columns = columnsFor(state.agents, width, now);
  const room = Math.max(1, height - 2);
  const start = windowStart(agents.length, positionIn(state), room);
  const below = agents.length - start - room;
  const hidden = [start > 0 && `↑ ${start} more`, below > 0 && `↓ ${below} more`].filter(Boolean).join('   ');
  const headings = columns.map(({ title, width, align }) => fit(title, width, align)).join(GAP);
  const rows = agents
    .slice(start, start + room)
    .map((agent) => row(agent, agent.sessionId === state.selected, columns, paint));
  const last = agents.length === 0 ? 'No agent matches. Esc clears the filter.' : hidden;
  return fill([paint('dim', `  ${headings}`), ...rows, paint('dim', `  ${last}`)], height);
}

function row(agent: Agent, selected: boolean, columns: Column[], paint: Paint): string {
  const cells = columns.map((column) => {
    const cell = fit(column.text(agent), column.width, column.align);
    const style = standingOf(agent) === 'offline' ? 'dim' : column.style?.(agent);
    return style && !selected ? paint(style, cell) : cell;
  });
  if (!selected) return `  ${cells.join(GAP)}`;
  const bar = paint('inverse', `▸ ${cells.join(GAP)} `);
  return needsPerson(agent) ? paint(LOOKS[standingOf(agent)].style, bar) : bar;
}

function columnsFor(agents: Agent[], width: number, now: number): Column[] {
  const widest = (text: (agent: Agent) => string, least: number, most: number): number =>
    Math.min(most, Math.max(least, ...agents.map((agent) => text(agent).length)));
  const nameWidth = widest(labelOf, 5, Math.floor(width / 4));
  const compact = new Intl.NumberFormat('en', { notation: 'compact' });
  const stateStyle = (agent: Agent): Style => LOOKS[standingOf(agent)].style;
  const hasWorktrees = agents.some(({ worktree }) => worktree);
  const doing: Column = {
    title: 'DOING',
    width: 0,
    text: activity,
    style: (agent) => (needsPerson(agent) ? stateStyle(agent) : undefined),
  };
  const all: Column[] = [
    { title: 'AGENT', width: nameWidth, text: labelOf, style: () => 'bold' },
    {
      title: 'HARNESS',
      width: widest(({ harness }) => harness, 7, 10),
      from: 74 + nameWidth,
      text: ({ harness }) => harness,
      style: () => 'dim',
    },
    {
      title: 'STATE',
      width: 10,
      text: (agent) => `${LOOKS[standingOf(agent)].mark} ${standingOf(agent)}`,
      style: stateStyle,
    },
    doing,
    { title: 'GIT', width: widest(changes, 5, 11), from: hasWorktrees ? 56 : Infinity, text: changes },
    { title: 'TIME', width: 4, align: 'right', from: 40, text: (agent) => timeInState(agent, now) },
    { title: 'QUEUE', width: 5, align: 'right', from: 56, text: ({ queued }) => (queued > 0 ? String(queued) : '') },
    {
      title: 'TOKENS',
      width: 6,
      align: 'right',
      from: hasWorktrees ? 86 : 56,
      text: ({ tokens }) => (tokens > 0 ? compact.format(tokens) : ''),
      style: () => 'dim',
    },
  ];
  const columns = all.filter(({ from = 0 }) => width >= from);
  // What the others leave goes to the activity.
  doing.width = width - MARGINS - columns.reduce((sum, column) => sum + column.width + GAP.length, -GAP.length);
  return columns;
}

function activity(agent: Agent): string {
  const { state, paused, requests, detail, resetsAt, deadLetters } = agent;
  const limit = state === 'limited' && resetsAt ? `resets at ${moment(resetsAt)}` : undefined;
  const dead = deadLetters > 0 && state === 'idle' ? count(deadLetters, 'dead letter') : '';
  const text = excerpt(requests[0]?.title ?? limit ?? newsOf(agent) ?? detail ?? dead, 120);
  return [paused && 'paused', text].filter(Boolean).join(' · ');
}

/** Dirty files, and commits ahead. */
function changes({ worktree }: Agent): string {
  const { dirtyFiles = null, ahead } = worktree ?? {};
  if (dirtyFiles === null) return '';
  return [dirtyFiles > 0 && `±${dirtyFiles}`, ahead && `↑${ahead}`].filter(Boolean).join(' ') || 'clean';
}

function needsPerson(agent: Agent): boolean {
  return ['waiting', 'limited', 'failed'].includes(standingOf(agent));
}

export function timeInState(agent: Agent, now: number): string {
  const ms = now - standingSince(agent);
  return ms < 1000 ? '0s' : prettyMs(ms, { compact: true });
}
