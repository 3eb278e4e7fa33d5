// What a posted author says of its work. It is kept here, so it needs no link.
import { messageOf } from '../../../protocol/errors.js';
import { newId } from '../../../protocol/ids.js';
import type { Posting } from '../../../protocol/posting.js';
import type { Task } from '../../../protocol/task.js';
import type { Daemon } from '../../daemon.js';
import { checkedWords, notSubmitted } from '../report.js';
import { storePath } from './stores.js';
import { submitWork } from './work.js';

export async function reportPosted(daemon: Daemon, posting: Posting, ok: boolean, given: string): Promise<Task> {
  const { postings, turns } = daemon.tasks;
  const text = checkedWords(ok, given);
  const member = daemon.roster.find(posting.id);
  const refuse = (error: unknown): never => {
    postings.update(posting, { refusal: messageOf(error) });
    throw notSubmitted(posting.task.id, error);
  };
  await turns.take(posting.id, async () => {
    const env = member.shellEnv ?? member.data.shellEnv;
    const commit = ok && !posting.task.noCode ? await submitWork(daemon, posting, env, text).catch(refuse) : null;
    const report = {
      id: newId('m'),
      ok,
      text,
      commit,
      turn: member.link.status?.turn ?? 0,
      at: new Date().toISOString(),
    };
    postings.update(posting, { report, refusal: null, spokenAt: null, ...(commit && { conflicted: [] }) });
  });
  return viewOf(daemon, posting, member.label);
}

/** As far as this machine knows it: the task as its report will leave it. */
function viewOf({ home }: Daemon, { task, report, branch, store }: Posting, agent: string): Task {
  const { ok, text = '', commit = null, at = '' } = report ?? {};
  return {
    id: task.id,
    title: task.title,
    state: !ok ? 'stuck' : task.noCode ? 'answered' : 'checking',
    heldBecause: null,
    detail: 'The machine that has this task takes it from here, as soon as it is in touch.',
    agent,
    on: null,
    machine: null,
    harness: '',
    repository: storePath(home, store),
    into: task.into,
    project: null,
    branch,
    commit,
    after: [],
    attempts: 0,
    summary: ok ? text : null,
    landedAs: null,
    error: ok ? null : { code: 'blocked', message: text },
    check: null,
    budgets: [],
    flagged: [],
    verdict: null,
    conflicts: [],
    addedBy: '',
    addedAt: at,
    since: at,
  };
}
