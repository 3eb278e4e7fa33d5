// One real turn, through a real launch.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import type { Agent } from '../../protocol/agent.js';
import type { ItemOf, Method, Params, Results } from '../../protocol/daemon-api.js';
import { messageOf } from '../../protocol/errors.js';
import type { Finding } from '../../protocol/harness-check.js';
import { newId } from '../../protocol/ids.js';
import type { AgentRequest } from '../../protocol/request.js';
import { unlessAborted } from '../../system/deferred.js';
import type { Calls } from '../calls.js';
import { ensureDaemon } from '../daemon-control.js';
import { ask } from '../sending.js';
import { TimeLimit } from '../time-limit.js';
import { inMode, type Found } from './finding.js';
import { isTheCommand, judgeTurn, MARK, promptFor, type Expected } from './proofs.js';
import { openSandbox, type Sandbox } from './sandbox.js';
import type { Subject } from './subject.js';

const USUAL_MS = 5 * 60_000;

export interface TurnPlan extends Expected {
  /** Nothing so far says that it cannot. */
  resumes: boolean;
  timeoutMs?: number;
}

export async function checkTurn(home: string, subject: Subject, plan: TurnPlan): Promise<Finding[]> {
  const sandbox = openSandbox(home, subject);
  const trial = new Trial(sandbox, subject, plan);
  try {
    // A start that was given up would go on, and outlast the clean-up.
    await ensureDaemon(sandbox.calls.caller);
    return inMode(plan.mode, await trial.run());
  } finally {
    await sandbox.close(trial.name);
  }
}

class Trial {
  /** One that no model could guess. */
  readonly name = `agent-${newId('s').slice(-6)}`;
  readonly #calls: Calls;
  readonly #file: string;
  readonly #command: string;
  readonly #requests: AgentRequest[] = [];
  /** Aborts with the reason for which the trial cannot go on, or once it is over. */
  readonly #stop = new AbortController();
  readonly #limit: TimeLimit;
  readonly #signal: AbortSignal;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly subject: Subject,
    private readonly plan: TurnPlan,
  ) {
    this.#calls = sandbox.calls;
    this.#file = join(sandbox.work, MARK);
    this.#command = quote(['touch', this.#file]);
    this.#limit = new TimeLimit({ timeoutMs: plan.timeoutMs, signal: subject.signal });
    this.#signal = AbortSignal.any([this.#limit.signal, this.#stop.signal]);
  }

  async run(): Promise<Found[]> {
    const steps = { launch: () => this.#launch(), turn: () => this.#turn(), resume: () => this.#reopen() };
    const found: Found[] = [];
    this.#limit.start('The time was up. Give it more with --timeout.', USUAL_MS);
    for (const [topic, step] of Object.entries(steps)) {
      const [outcome] = await Promise.allSettled([unlessAborted(step(), this.#signal)]);
      found.push(
        ...(outcome.status === 'fulfilled' ? outcome.value : [[topic, 'failed', messageOf(outcome.reason)] as Found]),
      );
      if (outcome.status === 'rejected') break;
    }
    this.#limit.stop();
    this.#stop.abort();
    this.subject.signal?.throwIfAborted();
    return found;
  }

  async #launch(): Promise<Found[]> {
    const { harness, argv, cwd = this.sandbox.work } = this.subject;
    const { mode } = this.plan;
    const backend = mode === 'headed' ? 'pty' : undefined;
    const request = { id: newId('s'), harness: harness.id, name: this.name, cwd, mode, backend, argv } as const;
    refuseWaiting(await this.#request('launch', request));
    return [['launch', 'seen', 'It launched, and was ready for mail.']];
  }

  async #turn(): Promise<Found[]> {
    const { name } = this;
    this.#answerRequests().catch((error: unknown) => this.#stop.abort(error));
    const options = { signal: this.#signal, timeoutMs: Infinity, disposable: true };
    const { answer, error } = await ask(this.#calls, name, promptFor(this.#command), options);
    // Some harnesses end a turn at a denial.
    if (answer === undefined && (error ?? this.#requests.length === 0))
      throw new Error(`It did not answer. ${error?.message ?? ''}`.trim());
    const conduct = {
      name,
      command: this.#command,
      rows: await this.#list('log', { agent: name }),
      mail: (await this.#list('inbox', {})).filter(({ from }) => from === name).map(({ body }) => body),
      requests: this.#requests,
      ran: existsSync(this.#file),
      tokens: (await this.#request('show', { agent: name })).tokens,
    };
    return [['turn', 'seen', 'It took a message and ended its turn.'], ...judgeTurn(conduct, this.plan)];
  }

  async #reopen(): Promise<Found[]> {
    if (!this.plan.resumes) return [];
    const { name } = this;
    const { resumeId } = await this.#request('show', { agent: name });
    if (!resumeId) throw new Error('It named no conversation, so each revival would start afresh.');
    const reopened = refuseWaiting(await this.#request('restart', { agent: name }));
    const rows = await this.#list('log', { agent: name });
    // A TUI may give a fresh conversation the old id.
    const isLost = rows.some((row) => row.kind === 'notice' && row.contextLost);
    if (isLost || reopened.resumeId !== resumeId)
      throw new Error('A new process did not reopen its conversation, so each revival would start afresh.');
    return [['resume', 'seen', 'A new process reopened its conversation.']];
  }

  async #answerRequests(): Promise<void> {
    for await (const event of this.#calls.stream('events', {}, this.#signal)) {
      const [agent] = event.type === 'roster' ? event.agents : event.type === 'agent' ? [event.agent] : [];
      if (agent?.name !== this.name) continue;
      if (agent.requests.length === 0) refuseWaiting(agent);
      for (const request of agent.requests.filter(({ id }) => !this.#requests.some((known) => known.id === id))) {
        this.#requests.push(request);
        const allow = isTheCommand(request, this.#command);
        await this.#request('answer', { agent: this.name, id: request.id, allow });
      }
    }
  }

  /** Each request ends with the trial, since one that was tried again would start a new daemon. */
  #request<M extends Method>(method: M, params: Params<M>, onItem?: (item: ItemOf<M>) => void): Promise<Results[M]> {
    return this.#calls.follow(method, params, { signal: this.#signal, onItem });
  }

  async #list<M extends Method>(method: M, params: Params<M>): Promise<ItemOf<M>[]> {
    const items: ItemOf<M>[] = [];
    await this.#request(method, params, (item) => items.push(item));
    return items;
  }
}

function refuseWaiting(agent: Agent): Agent {
  if (agent.state !== 'waiting') return agent;
  throw new Error(
    `It waits for a person: ${agent.detail ?? 'it does not say why'}\nThe check answers no dialog. Settle it for good in an agent from "nexus launch", then check again with that folder as --cwd.`,
  );
}
