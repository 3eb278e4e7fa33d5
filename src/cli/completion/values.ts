// What an argument or a flag may be given. All of it is read from files, so that a Tab waits for no daemon or machine.
import { existsSync, readdirSync } from 'node:fs';
import { occupiedPanes } from '../../backends/tmux/occupied.js';
import { shippedManifests } from '../../harnesses/manifests/shipped.js';
import { BUILT_IN } from '../../harnesses/registry.js';
import { paths } from '../../install/home.js';
import { THIS_MACHINE } from '../../protocol/address.js';
import { LIMIT_WORDS } from '../../protocol/choices.js';
import { HUMAN, labelOf } from '../../protocol/names.js';
import { scopeOf, withoutScope } from '../../protocol/scopes.js';
import { hasEnded, type TaskState } from '../../protocol/task.js';
import { readDescriptors } from '../../store/descriptors.js';
import { peekDevices } from '../../store/devices.js';
import { peekMachines } from '../../store/machines.js';
import { listManifestFiles } from '../../store/manifests.js';
import { peekTasks } from '../../store/tasks.js';
import { SHELLS } from './scripts.js';

export interface Candidate {
  word: string;
  about?: string;
}

interface Asked {
  home: string;
  /** What has been typed of it. */
  partial: string;
}

interface Known {
  label: string;
  project?: string | null;
  role?: string | null;
  worktree?: unknown;
}

type Source = (asked: Asked) => (Candidate | string)[];

const MOST_ENDED_TASKS = 20;

/** By the name of the argument or flag, or where that is not enough, by the command's id and that name. */
const SOURCES: Record<string, Source> = {
  agent: ({ home, partial }) => namesOf(agentsOf(home), partial),
  'accept-from': senders,
  name: ({ home }) => agentsOf(home).flatMap(({ label }) => (scopeOf(label) ? `${scopeOf(label)}/` : [])),
  project: ({ home }) => agentsOf(home).flatMap(({ project }) => project ?? []),
  role: ({ home }) => agentsOf(home).flatMap(({ role }) => role ?? []),
  task: tasks,
  after: tasks,
  'task:show task': (asked) => tasks(asked, () => true),
  'task:retry task': (asked) => tasks(asked, (state) => state === 'cancelled'),
  work: (asked) => [...tasks(asked), ...withWorktrees(asked)],
  'diff work': (asked) => [...tasks(asked, () => true), ...withWorktrees(asked)],
  on: (asked) => [...dialled(asked), THIS_MACHINE],
  'machine:add name': () => [],
  'machine:connect name': dialled,
  'machine:rm name': ({ home }) => peekMachines(home).map(({ name }) => name),
  harness: harnesses,
  'harness:add id': () => shippedManifests().map(({ id }) => id),
  'on-limit': (asked) => [...LIMIT_WORDS, ...harnesses(asked)],
  'worktrees:prune worktree': ({ home }) =>
    existsSync(paths.worktrees(home)) ? readdirSync(paths.worktrees(home)) : [],
  pane: occupiedPanes,
  revoke: ({ home }) => peekDevices(home).map(({ id, name }) => ({ word: id, about: name })),
  shell: () => SHELLS,
};

export function valuesOf(command: string, name: string, asked: Asked): Candidate[] {
  const found = (SOURCES[`${command} ${name}`] ?? SOURCES[name])?.(asked) ?? [];
  return found.map((value) => (typeof value === 'string' ? { word: value } : value));
}

function agentsOf(home: string): Known[] {
  const far = peekMachines(home).flatMap(({ name, entries }) =>
    entries.map(({ agent }) => ({ ...agent, machine: name })),
  );
  const near = readDescriptors(home).files.map(({ data }) => data);
  return [...near, ...far].map((agent) => ({ ...agent, label: labelOf(agent) }));
}

/** A bare name is offered once its start has been typed, so that no list has each agent twice. */
function namesOf(agents: Known[], partial: string): string[] {
  return agents.map(({ label }) => (label.startsWith(partial) ? label : withoutScope(label)));
}

function withWorktrees({ home, partial }: Asked): string[] {
  // The author of a task has the task's id for a name.
  const agents = agentsOf(home).filter(({ worktree, label }) => worktree && !/^t_\d/.test(label));
  return namesOf(agents, partial);
}

/** The last of a list with commas. */
function senders({ home, partial }: Asked): string[] {
  const before = partial.slice(0, partial.lastIndexOf(',') + 1);
  return [HUMAN, ...namesOf(agentsOf(home), partial.slice(before.length))].map((name) => before + name);
}

/** The open ones, then the newest of those that have ended in a state that the command takes. */
function tasks({ home, partial }: Asked, takes: (state: TaskState) => boolean = () => false): Candidate[] {
  const matching = peekTasks(home).filter(({ id }) => id.startsWith(partial));
  const ended = matching.filter(({ state }) => hasEnded(state) && takes(state));
  const recent = ended.filter(({ id }, index) => id === partial || index >= ended.length - MOST_ENDED_TASKS);
  const offered = [...matching.filter(({ state }) => !hasEnded(state)), ...recent];
  return offered.map(({ id, state, title }) => ({ word: id, about: `${state}: ${title}` }));
}

function dialled({ home }: Asked): string[] {
  return peekMachines(home).flatMap(({ name, route }) => (route ? name : []));
}

function harnesses({ home }: Asked): string[] {
  return [...BUILT_IN, ...listManifestFiles(paths.manifests(home))].map(({ id }) => id);
}
