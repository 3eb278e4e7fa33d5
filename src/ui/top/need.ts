// The box under the record: what the selected agent needs from a person, and the keys for that.
import type { Agent } from '../../protocol/agent.js';
import { labelOf } from '../../protocol/names.js';
import type { AgentRequest } from '../../protocol/request.js';
import { isOutOfHand, standingOf } from '../../protocol/standing.js';
import type { Paint } from '../../text/paint.js';
import { isNumbered, questionLines, requestLines } from '../../text/requests.js';
import { count, oneLine, printable } from '../../text/strings.js';
import { excerpt, moment, withoutVariables } from '../../text/words.js';
import { cut, wrap } from './cells.js';
import type { Seen } from './keys.js';
import type { Size } from './layout.js';
import { LOOKS } from './list.js';
import { readingOf, type State } from './state.js';

interface Box {
  heading: string;
  lines: string[];
  advice?: string;
  request?: Seen['request'];
}

const HEADINGS = { permission: 'Asks for approval', plan: 'Has a plan', question: 'Asks a question' };
/** A long diff is laid out once, and not for every frame. */
const laidOut = new WeakMap<AgentRequest, { key: string; lines: string[] }>();

export function needBox(state: State, agent: Agent, size: Size, paint: Paint): Pick<Box, 'lines' | 'request'> {
  const inner = { width: size.width - 2, height: Math.max(0, size.height - 2) };
  const [request] = agent.requests;
  const box = request
    ? requestBox(state, agent, request, inner, paint)
    : !isOutOfHand(agent) && troubleBox(agent, inner);
  if (!box) return { lines: [] };
  if (!agent.reachable) box.advice = `As last known. It can be answered once the link to ${agent.machine} is back.`;
  const { style } = LOOKS[standingOf(agent)];
  const lines = [
    paint('bold', paint(style, box.heading)),
    ...box.lines,
    ...(box.advice ? [paint('dim', box.advice)] : []),
  ];
  return { lines: lines.map((line) => `${paint(style, '┃')} ${cut(line, inner.width)}`), request: box.request };
}

/** A request may take the whole pane, and then pages, since nobody should approve what they cannot read. */
function requestBox(state: State, agent: Agent, request: AgentRequest, { width, height }: Size, paint: Paint): Box {
  const { top, replies } = readingOf(state, request);
  const { kind, id, questions = [] } = request;
  const all = linesOf(request, replies.length, width, paint);
  const start = height === 0 ? 0 : Math.max(0, Math.min(top, all.length - height));
  const below = Math.max(0, all.length - start - height);
  const which = questions.length > 1 ? `Asks question ${replies.length + 1} of ${questions.length}` : HEADINGS[kind];
  const others = agent.requests.length > 1 ? `, first of ${agent.requests.length}` : '';
  return {
    heading: `${which} (${excerpt(id, 24)}${others})${start > 0 ? `  ↑ ${start}` : ''}`,
    lines: all.slice(start, start + height),
    advice: below > 0 ? `↓ ${count(below, 'more line')}: space reads on` : adviceOn(request, replies.length),
    request: { sessionId: agent.sessionId, asked: request, question: replies.length, top: start, below, page: height },
  };
}

function linesOf(request: AgentRequest, question: number, width: number, paint: Paint): string[] {
  const key = `${question} ${width}`;
  const known = laidOut.get(request);
  if (known?.key === key) return known.lines;
  const asked = request.questions?.[question];
  const grant = request.always ? [paint('dim', `A also allows ${oneLine(request.always)}`)] : [];
  const whole = asked
    ? [...requestLines({ ...request, questions: [] }, paint), ...questionLines(asked, paint)]
    : [...requestLines(request, paint), ...grant];
  const lines = whole.flatMap((line) => wrap(line, width));
  laidOut.set(request, { key, lines });
  return lines;
}

function adviceOn({ kind, questions }: AgentRequest, index: number): string {
  const question = questions?.[index];
  if (!question) return `y approves, n denies, N ${kind === 'plan' ? 'asks for changes' : 'says why not'}`;
  const { options, multiple, free } = question;
  if (options.length === 0 || !isNumbered(question)) return 'a answers, n dismisses';
  return `1-${options.length} ${multiple ? 'begin a list' : 'choose'}, ${free ? 'a own words, ' : ''}n dismisses`;
}

function troubleBox(agent: Agent, { width, height }: Size): Box | undefined {
  const trouble = troubleOf(agent);
  if (!trouble) return undefined;
  const lines = wrap(printable(trouble.text).trim(), width).filter(Boolean);
  const rest = `… the rest is in "nexus show ${labelOf(agent)}"`;
  return { ...trouble, lines: lines.length <= height ? lines : [...lines.slice(0, height - 1), rest] };
}

function troubleOf(agent: Agent): { heading: string; text: string; advice?: string } | undefined {
  const { detail, resetsAt, retriesAt, missingVariables, lastTurn, deadLetters, mode } = agent;
  const retry = deadLetters > 0 ? `R retries ${count(deadLetters, 'message')}` : undefined;
  switch (standingOf(agent)) {
    case 'waiting':
      return {
        heading: 'Waits for a person',
        text: detail ?? '',
        advice:
          mode === 'headed' ? 'enter attaches, to answer it there' : `${retry ?? 'r resumes'}, once that is fixed`,
      };
    case 'budget':
      return { heading: 'Has reached a budget', text: detail ?? '' };
    case 'asleep':
      return { heading: 'Is asleep', text: '', advice: `${mode === 'headed' ? 'enter or ' : ''}a message wakes it` };
    case 'limited':
      if (retriesAt)
        return {
          heading: 'Waits for a provider limit',
          text: `It goes on at ${moment(retriesAt)}.`,
          advice: 'r tries now',
        };
      return {
        heading: 'Has hit a provider limit',
        text: resetsAt ? `It resets at ${moment(resetsAt)}.` : '',
        advice: `${retry ?? 'r resumes'}, once the limit has reset`,
      };
    case 'failed':
      return {
        heading: 'Its turn failed',
        text: lastTurn?.error?.message ?? '',
        advice: `${retry ?? 'm writes to it'}, space marks it seen`,
      };
    case 'done':
      return { heading: 'Is done', text: '', advice: 'space marks it seen, m writes to it' };
    case 'offline':
      return { heading: 'Is offline', text: excerpt(detail ?? '', 200), advice: retry };
    default:
      if (missingVariables.length > 0)
        return { heading: 'Lacks variables', text: withoutVariables(labelOf(agent), missingVariables) };
      return retry && agent.state === 'idle' ? { heading: 'Has dead letters', text: '', advice: retry } : undefined;
  }
}
