// Tasks in the shapes that commands and scripts rely on.
import { labelOf } from '../../protocol/names.js';
import type { StoredTask } from '../../protocol/stored-task.js';
import { hasEnded, needsPerson, type Task, type TaskBoard, type TaskHold } from '../../protocol/task.js';
import { explainBudget } from '../../text/budgets.js';
import { projectOf } from './origins.js';
import { moment, firstLine, sentence, someOf } from '../../text/words.js';
import type { Daemon } from '../daemon.js';
import { placeOf } from './placement.js';
import { agentOf, sightOf } from './stations.js';

const QUEUED_SHOWN = 50;

export function viewOf(daemon: Daemon, task: StoredTask): Task {
  const { board, origins, lanes } = daemon.tasks;
  const { id, title, state, harness, into, branch, commit, after, attempts, summary, landedAs, error } = task;
  const { repository } = origins.of(task);
  const author = daemon.roster.get(task.author?.id ?? '');
  const heldBecause = holdOf(daemon, task);
  const check = (state === 'checking' && lanes.find(task)?.checkOf(task)) || task.check;
  const isOpen = (other: string): boolean => !hasEnded(state) && !hasEnded(board.get(other)?.state ?? 'cancelled');
  return {
    id,
    title,
    state,
    heldBecause,
    detail: heldBecause ? explainHold(daemon, task, heldBecause) : describe(daemon, task, check?.state === 'running'),
    agent: sightOf(daemon, task.author).name ?? task.agent,
    on: task.on,
    machine: task.machine?.name ?? null,
    harness,
    repository,
    into,
    project: author?.data.project ?? projectOf(origins.of(task)),
    branch,
    commit,
    after,
    attempts,
    summary,
    landedAs,
    error,
    check,
    budgets: hasEnded(state) ? [] : daemon.tasks.budgetsOf(task),
    flagged: task.flagged,
    verdict: task.verdict,
    conflicts: task.conflicts.filter((each) => isOpen(each.task)),
    addedBy: daemon.courier.labelOf(task.addedBy),
    addedAt: task.addedAt,
    since: task.since,
  };
}

export function boardOf(daemon: Daemon): TaskBoard {
  const { board } = daemon.tasks;
  const queued = [];
  for (const task of board.queued) if (queued.push(task) === QUEUED_SHOWN) break;
  const tasks = inOrder([...board.started(), ...queued, ...board.recent]).map((task) => viewOf(daemon, task));
  return { tasks, moreQueued: board.queued.size - queued.length };
}

export function inOrder(tasks: StoredTask[]): StoredTask[] {
  return tasks.sort((one, other) => Number(one.id.slice(2)) - Number(other.id.slice(2)));
}

/** Whether any of them, or with none any task at all, will change without a person. */
export function anyCanMove(daemon: Daemon, tasks?: StoredTask[]): boolean {
  const { board, dispatcher } = daemon.tasks;
  const moves = (task: StoredTask): boolean =>
    dispatcher.isBusyWith(task) ||
    (!hasEnded(task.state) && !needsPerson({ state: task.state, heldBecause: holdOf(daemon, task) }));
  const awaitsLink = ([first]: Set<StoredTask>): boolean =>
    first !== undefined && [null, 'unreachable'].includes(holdOf(daemon, first));
  if (!tasks) return dispatcher.isBusy || [...board.underWay].some(moves) || [...board.ready.values()].some(awaitsLink);
  return tasks.some((task) => {
    // A set's iterator takes in what is added on the way.
    const chain = new Set([task]);
    for (const each of chain) {
      if (!moves(each)) return false;
      if (each.state !== 'queued' || dispatcher.isBusyWith(each)) continue;
      if (holdOf(daemon, each) === 'parallel' && !dispatcher.rivalsOf(each).some(moves)) return false;
      for (const before of board.awaitedBy(each)) chain.add(before);
    }
    return true;
  });
}

function holdOf({ tasks }: Daemon, task: StoredTask): TaskHold | null {
  const step = hasEnded(task.state) ? undefined : tasks.dispatcher.nextStep(task);
  return step?.do === 'wait' ? step.held : null;
}

function explainHold(daemon: Daemon, task: StoredTask, held: TaskHold): string {
  const { tasks } = daemon;
  const agent = ['after', 'parallel'].includes(held)
    ? undefined
    : agentOf(daemon, task.state === 'checking' ? task.reviewer : task.author);
  const name = agent ? labelOf(agent) : task.id;
  switch (held) {
    case 'after':
      return `It starts after ${someOf(tasks.board.awaitedBy(task).map(({ id, state }) => (state === 'stuck' ? `${id} (which is stuck)` : id)))}.`;
    case 'parallel':
      return `It starts when a place is free${task.on ? ` on ${task.on}` : ''}. ${whyNoPlace(daemon, task)}`.trim();
    case 'unreachable': {
      const machine = task.author && tasks.lookouts.machineOf(task.author);
      return machine ? tasks.lookouts.explain(machine) : whyNoPlace(daemon, task);
    }
    case 'cap':
      return `It is beyond what agents may add without you. Start it with "nexus task retry ${task.id}".`;
    case 'waiting': {
      const why = sentence(agent?.detail ?? 'its mail is held').replace(/^./, (first) => first.toUpperCase());
      // The next step comes first, since a table cuts the end off.
      return `It needs you; see "nexus show ${name}". ${why}`;
    }
    case 'limited':
      return `${name} is at a provider limit. Once that has lifted, run "nexus resume ${name}".`;
    case 'reset':
      return `${name} is at a provider limit, and goes on at ${moment(agent?.retriesAt ?? task.since)}.`;
    case 'budget': {
      const reached = [...tasks.budgetsOf(task), ...(agent?.budgets ?? [])].find((budget) => budget.reached);
      return reached ? explainBudget(reached, undefined) : 'Its budget has room again.';
    }
    case 'paused':
      return `${name} is paused. Go on with "nexus resume ${name}".`;
    case 'stopped':
      return `${name} was stopped or interrupted. Write to it, or run "nexus task retry ${task.id}".`;
    case 'job':
      return `${name} waits for a background job of its own.`;
    case 'reviewer':
      return `${task.reviewer?.harness} is reading the diff.`;
    case 'settings':
    case 'failing':
    case 'red_tip':
    case 'checkout':
    case 'git':
      return tasks.dispatcher.holdOf(task)?.message ?? whyNoPlace(daemon, task);
  }
}

/** What keeps it from some or all of its machines, other than their being full. */
function whyNoPlace(daemon: Daemon, task: StoredTask): string {
  const team = daemon.tasks.origins.readableTeamOf(task);
  const place = team && placeOf(daemon, task, team);
  return (place && 'why' in place && place.why) || '';
}

function describe(daemon: Daemon, task: StoredTask, isChecked: boolean): string | null {
  const { id, into, error, agent, branch, verdict } = task;
  const { name, condition } = sightOf(daemon, task.author);
  switch (task.state) {
    case 'queued':
    case 'answered':
      return null;
    case 'working':
      if (task.machine && condition === 'absent') return `Its history is on its way to ${task.machine.name}.`;
      return error
        ? `It is back with its author. ${firstLine(error.message)}`
        : (agentOf(daemon, task.author)?.detail ?? null);
    case 'checking':
      return isChecked ? 'The check is running.' : task.intent ? `It is landing on ${into}.` : 'It is in the queue.';
    case 'review': {
      const checked = task.check ? 'It passed the check' : 'No check is set';
      const judged = verdict ? `, and ${verdict.harness} ${verdict.approved ? 'approves' : 'has not approved'}` : '';
      return `${checked}${judged}. Read it with "nexus diff ${id}", then "nexus land ${id}".`;
    }
    case 'stuck': {
      if (error?.code === 'budget') return error.message;
      const next = task.borrowed ? `Then run "nexus land ${agent}" again` : `Go on with "nexus task retry ${id}"`;
      const told = task.borrowed && task.author?.letter ? ` ${agent} is told, to fix it.` : '';
      return `${sentence(firstLine(error?.message ?? '').replace(/:$/, ''))}${told} ${next}${name && !task.borrowed ? `, or write to ${name}` : ''}.`;
    }
    case 'landed':
      return `It is on ${into} as ${task.landedAs?.slice(0, 7)}.`;
    case 'published':
      return firstLine(task.published?.split('\n').at(-1) ?? '') || null;
    case 'cancelled':
      if (condition === 'unreachable')
        return `Its author works on until ${task.machine?.name} can be reached. Its files then come to ${branch ?? 'its branch'}.`;
      return branch && `Its branch ${branch} is kept.`;
  }
}
