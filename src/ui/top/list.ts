// The table of agents.
import type { Agent } from '../../protocol/agent.js';
import { labelOf } from '../../protocol/names.js';
import { scopeOf, withoutScope } from '../../protocol/scopes.js';
import { isOutOfHand, newsOf, standingOf, standingSince, type Standing } from '../../protocol/standing.js';
import type { Paint, Style } from '../../text/paint.js';
import { count, oneLine } from '../../text/strings.js';
import { excerpt, moment } from '../../text/words.js';
import { cut } from './cells.js';
import type { Size } from './layout.js';
import { listed, positionIn, type State } from './state.js';
import { elapsed, tableLines, widest, type Column, type Look, type Table } from './table.js';

export const LOOKS: Record<Standing, Look> = {
  waiting: { mark: '◆', style: 'yellow' },
  failed: { mark: '✗', style: 'red' },
  done: { mark: '✓', style: 'magenta' },
  limited: { mark: '▲', style: 'red' },
  budget: { mark: '$', style: 'red' },
  busy: { mark: '●', style: 'cyan' },
  starting: { mark: '◌', style: 'cyan' },
  idle: { mark: '○', style: 'green' },
  asleep: { mark: 'z', style: 'blue' },
  offline: { mark: '·', style: 'dim' },
};

export function listLines(state: State, size: Size, now: number, paint: Paint): string[] {
  const agents = listed(state);
  const table: Table<Agent> = {
    columns: columnsFor(state.agents, size.width, now),
    items: agents,
    position: positionIn(state),
    note: agents.length === 0 ? 'No agent matches. Esc clears the filter.' : undefined,
    isFaded: (agent) => standingOf(agent) === 'offline',
    barStyle: alarmStyle,
  };
  return tableLines(table, size, paint);
}

/** A scope gives way first, since the name is what tells its agents apart. */
function nameCell(label: string, width: number): string {
  const [scope, name] = [scopeOf(label), withoutScope(label)];
  return scope ? `${cut(scope, Math.max(4, width - name.length - 1))}/${name}` : label;
}

function columnsFor(agents: Agent[], width: number, now: number): Column<Agent>[] {
  const nameWidth = widest(agents.map(labelOf), 5, Math.floor(width / 4));
  const harnessOf = ({ harness, profile }: Agent): string => oneLine(profile ?? harness);
  const compact = new Intl.NumberFormat('en', { notation: 'compact' });
  const hasWorktrees = agents.some(({ worktree }) => worktree);
  return [
    { title: 'AGENT', width: nameWidth, text: (agent) => nameCell(labelOf(agent), nameWidth), style: () => 'bold' },
    {
      title: 'HARNESS',
      width: widest(agents.map(harnessOf), 7, 14),
      from: 74 + nameWidth,
      text: harnessOf,
      style: () => 'dim',
    },
    {
      title: 'STATE',
      width: 10,
      text: (agent) => `${agent.reachable ? LOOKS[standingOf(agent)].mark : '?'} ${standingOf(agent)}`,
      style: (agent) => (agent.reachable ? LOOKS[standingOf(agent)].style : 'dim'),
    },
    { title: 'DOING', text: activity, style: alarmStyle },
    { title: 'GIT', width: widest(agents.map(changes), 5, 11), from: hasWorktrees ? 56 : Infinity, text: changes },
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
}

function activity(agent: Agent): string {
  const { state, paused, requests, detail, resetsAt, retriesAt, awakeBecause, deadLetters } = agent;
  const reset = state === 'limited' && resetsAt ? `resets at ${moment(resetsAt)}` : undefined;
  const limit = retriesAt ? `goes on at ${moment(retriesAt)}` : reset;
  const dead = deadLetters > 0 && state === 'idle' ? count(deadLetters, 'dead letter') : '';
  const awake = awakeBecause ? `awake for ${awakeBecause}` : '';
  const text = excerpt(requests[0]?.title ?? limit ?? newsOf(agent) ?? detail ?? (dead || awake), 120);
  const timed = agent.nextDueAt && `${count(agent.scheduled, 'timed message')}, next at ${moment(agent.nextDueAt)}`;
  return [!agent.reachable && 'unreachable', paused && 'paused', text, timed].filter(Boolean).join(' · ');
}

/** Dirty files, and commits ahead. */
function changes({ worktree }: Agent): string {
  const { dirtyFiles = null, ahead } = worktree ?? {};
  if (dirtyFiles === null) return '';
  return [dirtyFiles > 0 && `±${dirtyFiles}`, ahead && `↑${ahead}`].filter(Boolean).join(' ') || 'clean';
}

/** The colour of its state, if it needs a person. */
function alarmStyle(agent: Agent): Style | undefined {
  const standing = standingOf(agent);
  if (isOutOfHand(agent)) return undefined;
  return ['waiting', 'limited', 'failed', 'budget'].includes(standing) ? LOOKS[standing].style : undefined;
}

/** Of an unreachable agent, the age of what is known. */
export function timeInState(agent: Agent, now: number): string {
  return elapsed(now - (!agent.reachable && agent.lastContact ? Date.parse(agent.lastContact) : standingSince(agent)));
}
