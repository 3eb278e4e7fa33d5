// What the web page may not ask, even in a request that its rule lets it make.
import type { Method, Request } from '../../protocol/daemon-api.js';
import { NexusError } from '../../protocol/errors.js';
import { HUMAN } from '../../protocol/names.js';

const TASK_ID = /^t_\d+$/;

/** Each gives what is asked beyond the limit, if anything is. */
const EXCESS: { [M in Method]?: (request: Request<M>) => string | false } = {
  answer: ({ id }) => id === undefined && 'answer a request without naming it',
  send: ({ to, at, disposable }) =>
    (to === undefined && 'write without naming the agent') ||
    ((at !== undefined || disposable) && 'send any but a plain message'),
  messages: ({ agent }) => agent !== HUMAN && "list any mail but the person's own",
  land: ({ names, commit }) =>
    (!names.every((name) => TASK_ID.test(name)) && 'land anything but a task') ||
    (commit === undefined && 'land without naming the commit'),
  diff: ({ name }) => !TASK_ID.test(name) && 'read any diff but that of a task',
  addTask: ({ harness, on, check, budget }) =>
    (harness ?? on ?? check ?? budget) !== undefined &&
    'choose the harness, the machine, the check or the budget of a task',
  retryTask: ({ harness, budget }) => (harness ?? budget) !== undefined && 'change the harness or the budget of a task',
};

export function checkPageLimits(method: Method, request: object): void {
  const excess = EXCESS[method]?.(request as never);
  if (excess) throw notForThePage(excess);
}

export function notForThePage(what: string): NexusError {
  return new NexusError('forbidden', `The web page may not ${what}. Use the nexus command.`);
}
