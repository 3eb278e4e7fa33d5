// What the page knows, and what of that needs a person.
import { splitAddress } from '../../../protocol/address.js';
import { NEXUS } from '../../../protocol/names.js';
import type { AgentRequest } from '../../../protocol/request.js';
import { urgencyOf } from '../../../protocol/standing.js';
import { needsPerson, type Task } from '../../../protocol/task.js';
import type { Lists, PageAgent, PageMail, Update } from '../../wire.js';

export type Model = { [List in keyof Lists]: Record<string, Lists[List]> } & { moreQueued: number };

export type Need = { key: string } & (
  | { kind: 'request'; agent: PageAgent; request: AgentRequest }
  | { kind: 'trouble'; agent: PageAgent }
  | { kind: 'task'; task: Task }
  | { kind: 'mail'; mail: PageMail }
);

export const EMPTY: Model = { agents: {}, tasks: {}, mail: {}, receipts: {}, moreQueued: 0 };
const RECEIPTS_KEPT = 200;
const names = new Intl.Collator('en', { numeric: true });

/** A list that has not changed stays the same object. */
export function afterUpdate(model: Model, { whole = [], changes = {}, moreQueued = model.moreQueued }: Update): Model {
  const merged = <List extends keyof Lists>(list: List, most = Infinity): Record<string, Lists[List]> => {
    const before = model[list] as Record<string, Lists[List]>;
    if (!changes[list]) return before;
    const entries = Object.entries<Lists[List] | null>({ ...(!whole.includes(list) && before), ...changes[list] });
    return Object.fromEntries(entries.filter(([, item]) => item).slice(-most)) as Record<string, Lists[List]>;
  };
  const receipts = merged('receipts', RECEIPTS_KEPT);
  return { agents: merged('agents'), tasks: merged('tasks'), mail: merged('mail'), receipts, moreQueued };
}

export function byUrgency(agents: PageAgent[]): PageAgent[] {
  return agents.toSorted(
    (a, b) =>
      urgencyOf(a.standing, a.isOutOfHand) - urgencyOf(b.standing, b.isOutOfHand) || names.compare(a.label, b.label),
  );
}

/** It goes no further by itself, and has no request to say why. */
export function isInTrouble({ standing, requests, waitsOut }: PageAgent): boolean {
  if (requests.length > 0) return false;
  return standing === 'limited' ? !waitsOut : ['waiting', 'failed', 'budget'].includes(standing);
}

/** Within each kind the oldest leads, so that a new one moves none that is being read. One cause is shown once. */
export function needsOf(model: Model): Need[] {
  const agents = Object.values(model.agents)
    .filter(({ isOutOfHand }) => !isOutOfHand)
    .sort((a, b) => a.since - b.since);
  const asking = new Set(
    agents.filter((agent) => agent.requests.length > 0 || isInTrouble(agent)).map(({ label }) => label),
  );
  // An author whose mail is held also makes its task wait, and has no card.
  const isToldByAuthor = ({ agent, heldBecause }: Task): boolean =>
    (heldBecause === 'waiting' || heldBecause === 'limited') && asking.has(agent ?? '');
  const tasks = Object.values(model.tasks)
    .filter((task) => needsPerson(task) && !isToldByAuthor(task))
    .sort((a, b) => a.since.localeCompare(b.since));
  const toldByTask = new Set(tasks.filter(({ state }) => state !== 'review').map(({ agent }) => agent));
  const troubled = agents.filter((agent) => isInTrouble(agent) && !toldByTask.has(agent.label));
  return [
    ...agents.flatMap((agent) => agent.requests.map((request): Need => requestNeed(agent, request))),
    ...troubled.map((agent): Need => ({ kind: 'trouble', key: `${agent.id} ${agent.turn}`, agent })),
    ...tasks.map((task): Need => ({ kind: 'task', key: task.id, task })),
    ...mailOf(model)
      .filter((mail) => !isNote(mail))
      .map((mail): Need => ({ kind: 'mail', key: mail.id, mail })),
  ];
}

/** What Nexus itself has reported. Some of it has no card, such as mail that is held or has failed. */
export function notesOf(model: Model): PageMail[] {
  return mailOf(model).filter(isNote);
}

function mailOf({ mail }: Model): PageMail[] {
  return Object.values(mail).sort((a, b) => a.at - b.at);
}

function isNote({ from }: PageMail): boolean {
  return splitAddress(from).name === NEXUS;
}

/** Its card, its receipt and its drafts all go by this. */
export function keyOfRequest(agent: PageAgent, request: AgentRequest): string {
  return `${agent.id} ${request.id}`;
}

function requestNeed(agent: PageAgent, request: AgentRequest): Need {
  return { kind: 'request', key: keyOfRequest(agent, request), agent, request };
}

/** By its id or its address. */
export function findAgent({ agents }: Model, name: string | null): PageAgent | undefined {
  return Object.values(agents).find(({ id, label }) => id === name || label === name);
}
