import type { Agent, Retried } from '../protocol/agent.js';
import { HUMAN, labelOf } from '../protocol/names.js';
import { isNameOnly, newsOf, standingOf, type Standing } from '../protocol/standing.js';
import type { Paint, Style } from '../text/paint.js';
import { budgetWords } from '../text/budgets.js';
import { howToAnswer, requestLines } from '../text/requests.js';
import { count, oneLine } from '../text/strings.js';
import { excerpt, indent, leftRunning, moment, someOf, withoutVariables } from '../text/words.js';
import { tallyOf } from '../text/worktrees.js';
import { ageOf, onlyMail } from './reach.js';
import { factTable, table } from './table.js';

const DETAIL_LENGTH = 48;
const NO_AGENTS = 'No agents. Start one with "nexus launch".';
const STYLES: Record<Standing, Style> = {
  done: 'magenta',
  failed: 'red',
  starting: 'cyan',
  idle: 'green',
  busy: 'cyan',
  waiting: 'yellow',
  limited: 'red',
  budget: 'red',
  asleep: 'blue',
  offline: 'dim',
};

function stateOf({ state, paused }: Agent, paint: Paint): string {
  return paint(STYLES[state], state) + (paused ? ', paused' : '');
}

/** Lost contact is not death, so what was last known stands. */
function lastKnown(agent: Agent, paint: Paint): string {
  return `${paint('yellow', 'unreachable')}, ${agent.state} ${ageOf(agent)}`;
}

function standingWords(agent: Agent, paint: Paint): string {
  if (!agent.reachable) return lastKnown(agent, paint);
  const standing = standingOf(agent);
  if (standing === agent.state) return stateOf(agent, paint);
  const also = [agent.state !== 'idle' && agent.state, agent.paused && 'paused'];
  return [paint(STYLES[standing], standing), ...also].filter(Boolean).join(', ');
}

function lastTurnWords({ lastTurn }: Agent): string | null {
  if (!lastTurn) return null;
  const { outcome, at, seen, error, summary } = lastTurn;
  const said = error?.message ?? summary;
  return `${outcome} at ${moment(at)}${seen ? '' : ', not seen yet'}${said ? `: ${said}` : ''}`;
}

function lacksVariables({ state, missingVariables }: Agent): boolean {
  return missingVariables.length > 0 && state !== 'offline';
}

/** What a command that acted on an agent prints. */
export function agentLine(agent: Agent, paint: Paint): string {
  const queued = agent.queued > 0 ? `, with ${agent.queued} queued` : '';
  if (!agent.reachable) return `${labelOf(agent)} is ${lastKnown(agent, paint)}${queued}`;
  const detail =
    agent.detail && ['waiting', 'limited', 'budget'].includes(standingOf(agent)) ? `: ${oneLine(agent.detail)}` : '';
  const failure = standingOf(agent) === 'failed' ? `, and its last turn failed: ${oneLine(newsOf(agent) ?? '')}` : '';
  const left = agent.leftRunning.length > 0 ? `. ${leftRunning(agent.leftRunning)}` : '';
  const lacking = lacksVariables(agent) ? `, without ${oneLine(someOf(agent.missingVariables))}` : '';
  return `${labelOf(agent)} is ${stateOf(agent, paint)}${lacking}${queued}${detail}${failure}${left}`;
}

export function retriedLines(agent: Agent & Retried, paint: Paint): string {
  const { retried } = agent;
  const label = labelOf(agent);
  return retried.length === 0
    ? `${label} has no dead letters, so nothing is sent again. ${agentLine(agent, paint)}`
    : `${label} gets ${count(retried.length, 'dead letter')} again, before any other mail: ${oneLine(someOf(retried))}.`;
}

/** Columns that no agent fills are left out. */
export function agentTable(agents: Agent[], paint: Paint, whenEmpty = NO_AGENTS): string {
  if (agents.length === 0) return whenEmpty;
  const columns = Object.entries({
    NAME: labelOf,
    STATE: (agent) => standingWords(agent, paint),
    HARNESS: ({ harness, profile }) => oneLine(profile ?? harness),
    WHERE: (agent) => (isNameOnly(agent) ? '' : (agent.backend ?? 'headless')),
    PROJECT: ({ project }) => excerpt(project ?? '', 24),
    ROLE: ({ role }) => excerpt(role ?? '', 24),
    PARENT: ({ launchedBy }) => (launchedBy === HUMAN ? '' : oneLine(launchedBy ?? '')),
    WORKTREE: tallyOf,
    QUEUED: ({ queued }) => (queued > 0 ? String(queued) : ''),
    DETAIL: (agent) => excerpt(newsOf(agent) ?? agent.detail ?? '', DETAIL_LENGTH),
  } satisfies Record<string, (agent: Agent) => string>).filter(([, cell]) => agents.some(cell));
  return table([
    columns.map(([title]) => paint('dim', title)),
    ...agents.map((agent) => columns.map(([, cell]) => cell(agent))),
  ]);
}

export function agentSheet(agent: Agent, paint: Paint): string {
  const { tmux, worktree, requests } = agent;
  const label = labelOf(agent);
  const there = agent.machine ? ` on ${agent.machine}` : '';
  const facts = {
    session: agent.sessionId,
    machine:
      agent.machine && `${agent.machine}${agent.reachable ? '' : ', whose link is down. "nexus machines" says why.'}`,
    detail: agent.detail,
    'last turn': lastTurnWords(agent),
    queued: agent.queued,
    'timed mail': agent.nextDueAt && `${agent.scheduled}, the next at ${moment(agent.nextDueAt)}`,
    'dead letters': agent.deadLetters > 0 && `${agent.deadLetters}, which "nexus retry ${label}" sends again`,
    harness: agent.harness && `${agent.harness}, ${agent.backend ? `in ${agent.backend}` : 'headless'}`,
    profile: agent.profile,
    model: agent.model,
    pane: tmux && `${tmux.pane} on ${tmux.socket}`,
    pid: agent.pid && `${agent.pid}${there}`,
    directory: agent.cwd && `${agent.cwd}${there}`,
    branch: worktree?.branch,
    worktree: tallyOf(agent),
    port: worktree?.port,
    environment: lacksVariables(agent) && withoutVariables(label, agent.missingVariables),
    project: agent.project,
    role: agent.role,
    'launched by': agent.launchedBy,
    'forked from': agent.forkedFrom,
    'left running': agent.leftRunning.length > 0 && leftRunning(agent.leftRunning),
    conversation: agent.resumeId,
    tokens: agent.tokens,
    budget: budgetWords(agent.budgets),
    'awake for': agent.awakeBecause,
  };
  const asked = requests.flatMap((request) => [
    `\n${paint('yellow', request.kind)} ${oneLine(request.id)}`,
    indent(requestLines(request, paint).join('\n')),
    howToAnswer(requests.length > 1 ? `${label} ${oneLine(request.id)}` : label, request),
  ]);
  return [
    `${paint('bold', label)} is ${agent.reachable ? `${stateOf(agent, paint)} since ${moment(agent.since)}` : lastKnown(agent, paint)}`,
    factTable(facts, paint),
    ...(isNameOnly(agent) ? [onlyMail(agent)] : []),
    ...asked,
  ].join('\n');
}
