// The selected agent: who it is, the end of its record, and what it needs from a person.
import stringWidth from 'string-width';
import type { Agent } from '../../protocol/agent.js';
import { HUMAN, labelOf } from '../../protocol/names.js';
import { isLiveOnly } from '../../protocol/row-text.js';
import type { Paint } from '../../text/paint.js';
import { clip, printable } from '../../text/strings.js';
import { excerpt, moment, withoutVariables } from '../../text/words.js';
import { cut, fill, wrap } from './cells.js';
import type { Seen } from './keys.js';
import type { Size } from './layout.js';
import { LOOKS } from './list.js';
import { selectedAgent, type State } from './state.js';
import { lastLines, MOST_CHARACTERS } from './tail.js';

export interface Pane {
  lines: string[];
  seen: Seen;
}

/** What keeps an agent from working, and what a person can do about it. */
interface Need {
  heading: string;
  text: string;
  advice?: string;
}

export function paneOf(state: State, { width, height }: Size, paint: Paint): Pane {
  const agent = selectedAgent(state);
  if (!agent || height === 0) return { lines: fill([], height), seen: { page: 0, above: 0 } };
  const { lines: need, whole } = needLines(agent, { width, height: height - 1 }, paint);
  const page = Math.max(0, height - 1 - need.length - (need.length > 0 ? 1 : 0));
  const { record, lines: back } = state.scrolled ?? { record: state.record, lines: 0 };
  const recent = lastLines(record, labelOf(agent), { width, lines: back + 2 * page + 1 }, paint);
  // A tool that began before its agent was selected is not in the record until it ends.
  if (agent.state === 'busy' && agent.detail && back === 0 && !record.some(isLiveOnly)) {
    recent.push(cut(`  ${paint('cyan', '…')} ${excerpt(agent.detail, width)}`, width));
  }
  const start = Math.max(0, recent.length - back - page);
  const shown = recent.length > 0 ? recent.slice(start) : [paint('dim', 'Nothing in its record yet.')];
  const [approval] = agent.approvals;
  const body = [...fill(shown, page), ...fill([], height - 1 - page - need.length), ...need];
  return {
    lines: [heading(agent, back > 0, width, paint), ...body],
    seen: { request: approval && { sessionId: agent.sessionId, approval, whole }, page, above: Math.min(page, start) },
  };
}

function heading(agent: Agent, scrolled: boolean, width: number, paint: Paint): string {
  const { harness, backend, project, role, worktree, launchedBy } = agent;
  const parent = launchedBy !== null && launchedBy !== HUMAN && `launched by ${launchedBy}`;
  const port = worktree?.port ? `port ${worktree.port}` : null;
  const facts = [harness, backend ?? 'headless', project, role, parent, worktree?.branch, port].flatMap((fact) =>
    fact ? excerpt(fact, 40) : [],
  );
  const about = scrolled ? paint('yellow', 'scrolled back · esc follows') : paint('dim', facts.join(' · '));
  const title = cut(`${paint('bold', labelOf(agent))}  ${about}`, width);
  return `${title} ${paint('dim', '─'.repeat(Math.max(0, width - stringWidth(title) - 1)))}`.trimEnd();
}

/** A request may take the whole pane, since nobody should approve what they cannot read. */
function needLines(agent: Agent, { width, height }: Size, paint: Paint): { lines: string[]; whole: boolean } {
  const need = needOf(agent);
  if (!need) return { lines: [], whole: true };
  const { style } = LOOKS[agent.state];
  const text = wrap(printable(clip(need.text, MOST_CHARACTERS)).trim(), width - 2).filter(Boolean);
  const room = height - (need.advice ? 2 : 1);
  const rest = `… the rest is in "nexus show ${labelOf(agent)}"`;
  const whole = text.length <= room && need.text.length <= MOST_CHARACTERS;
  const shown = whole ? text : [...text.slice(0, room - 1), paint(style, rest)];
  const advice = whole || agent.approvals.length === 0 ? need.advice : 'too long to approve here; n denies';
  const lines = [paint('bold', paint(style, need.heading)), ...shown, ...(advice ? [paint('dim', advice)] : [])];
  return { lines: lines.map((line) => `${paint(style, '┃')} ${cut(line, width - 2)}`), whole };
}

function needOf(agent: Agent): Need | undefined {
  const { state, approvals, detail, resetsAt, missingVariables } = agent;
  const [approval] = approvals;
  if (approval) {
    const others = approvals.length > 1 ? `, first of ${approvals.length}` : '';
    return {
      heading: `Asks for approval (${excerpt(approval.id, 24)}${others})`,
      text: approval.title,
      advice: 'y approves, n denies',
    };
  }
  switch (state) {
    case 'waiting':
      return { heading: 'Waits for a person', text: detail ?? '', advice: 'enter attaches, to answer it there' };
    case 'limited':
      return {
        heading: 'Has hit a provider limit',
        text: resetsAt ? `It resets at ${moment(resetsAt)}.` : '',
        advice: 'r resumes, once the limit has reset',
      };
    case 'offline':
      return { heading: 'Is offline', text: excerpt(detail ?? '', 200) };
    default:
      if (missingVariables.length === 0) return undefined;
      return { heading: 'Lacks variables', text: withoutVariables(labelOf(agent), missingVariables) };
  }
}
