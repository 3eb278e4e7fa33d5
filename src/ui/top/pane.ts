// The selected agent: who it is, the end of its record, and what it needs from a person.
import type { Agent } from '../../protocol/agent.js';
import { HUMAN, labelOf } from '../../protocol/names.js';
import { isLiveOnly } from '../../protocol/row-text.js';
import { isNameOnly } from '../../protocol/standing.js';
import type { Paint } from '../../text/paint.js';
import { excerpt } from '../../text/words.js';
import { tallyOf } from '../../text/worktrees.js';
import { onlyMail } from '../reach.js';
import { cut, fill, ruled, wrap } from './cells.js';
import type { Seen } from './keys.js';
import type { Size } from './layout.js';
import { needBox } from './need.js';
import { selectedAgent, type State } from './state.js';
import { lastLines } from './tail.js';

export interface Pane {
  lines: string[];
  seen: Seen;
}

export function paneOf(state: State, { width, height }: Size, paint: Paint): Pane {
  const agent = selectedAgent(state);
  if (!agent || height === 0) return { lines: fill([], height), seen: { page: 0, above: 0 } };
  const { lines: need, request } = needBox(state, agent, { width, height: height - 1 }, paint);
  const page = Math.max(0, height - 1 - need.length - (need.length > 0 ? 1 : 0));
  const { record, lines: back } = state.scrolled ?? { record: state.record, lines: 0 };
  const recent = lastLines(record, labelOf(agent), { width, lines: back + 2 * page + 1 }, paint);
  // A tool that began before its agent was selected is not in the record until it ends.
  if (agent.state === 'busy' && agent.detail && back === 0 && !record.some(isLiveOnly)) {
    recent.push(cut(`  ${paint('cyan', '…')} ${excerpt(agent.detail, width)}`, width));
  }
  const start = Math.max(0, recent.length - back - page);
  const shown =
    recent.length > 0 ? recent.slice(start) : wrap(noRecord(agent), width).map((line) => paint('dim', line));
  const body = [...fill(shown, page), ...fill([], height - 1 - page - need.length), ...need];
  return {
    lines: [heading(agent, back > 0, width, paint), ...body],
    seen: { request, turn: agent.lastTurn?.turn, page, above: Math.min(page, start) },
  };
}

function noRecord(agent: Agent): string {
  if (isNameOnly(agent)) return onlyMail(agent);
  return agent.reachable ? 'Nothing in its record yet.' : `Its record shows when the link to ${agent.machine} is back.`;
}

function heading(agent: Agent, scrolled: boolean, width: number, paint: Paint): string {
  const { harness, profile, model, backend, project, role, worktree, launchedBy, forkedFrom } = agent;
  const parent = forkedFrom
    ? `forked from ${forkedFrom}`
    : launchedBy !== null && launchedBy !== HUMAN && `launched by ${launchedBy}`;
  const port = worktree?.port ? `port ${worktree.port}` : null;
  const where = !isNameOnly(agent) && (backend ?? 'headless');
  const facts = [
    !agent.reachable && 'unreachable',
    profile ? `${profile} (${harness})` : harness,
    model,
    where,
    project,
    role,
    parent,
    tallyOf(agent),
    worktree?.branch,
    port,
  ].flatMap((fact) => (fact ? excerpt(fact, 40) : []));
  const about = scrolled ? paint('yellow', 'scrolled back · esc follows') : paint('dim', facts.join(' · '));
  return ruled(`${paint('bold', labelOf(agent))}  ${about}`, width, paint);
}
