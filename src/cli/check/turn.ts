// One real turn, through a real launch.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import type { Nexus } from '../../client/nexus.js';
import { ask } from '../../client/sending.js';
import { TimeLimit } from '../../client/time-limit.js';
import type { Agent } from '../../protocol/agent.js';
import { messageOf } from '../../protocol/errors.js';
import { newId } from '../../protocol/ids.js';
import type { AgentRequest } from '../../protocol/request.js';
import { unlessAborted } from '../../system/deferred.js';
import { inMode, type Finding, type Found } from './finding.js';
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
    return inMode(plan.mode, await trial.run());
  } finally {
    await sandbox.close(trial.name);
  }
}

class Trial {
  /** One that no model could guess. */
  readonly name = `agent-${newId('s').slice(-6)}`;
  readonly #nexus: Nexus;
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
    this.#nexus = sandbox.nexus;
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
    refuseWaiting(await this.#nexus.launch({ harness: harness.id, name: this.name, cwd, mode, backend, argv }));
    return [['launch', 'seen', 'It launched, and was ready for mail.']];
  }

  async #turn(): Promise<Found[]> {
    const [nexus, signal, { name }] = [this.#nexus, this.#signal, this];
    this.#answerRequests().catch((error: unknown) => this.#stop.abort(error));
    const options = { signal, timeoutMs: Infinity, disposable: true };
    const { answer, error } = await ask(nexus.calls, name, promptFor(this.#command), options);
    // Some harnesses end a turn at a denial.
    if (answer === undefined && (error ?? this.#requests.length === 0))
      throw new Error(`It did not answer. ${error?.message ?? ''}`.trim());
    const conduct = {
      name,
      command: this.#command,
      rows: await all(nexus.log(name, { signal })),
      mail: (await all(nexus.inbox({ signal }))).filter(({ from }) => from === name).map(({ body }) => body),
      requests: this.#requests,
      ran: existsSync(this.#file),
      tokens: (await nexus.show(name)).tokens,
    };
    return [['turn', 'seen', 'It took a message and ended its turn.'], ...judgeTurn(conduct, this.plan)];
  }

  async #reopen(): Promise<Found[]> {
    if (!this.plan.resumes) return [];
    const [nexus, { name }] = [this.#nexus, this];
    const { resumeId } = await nexus.show(name);
    if (!resumeId) throw new Error('It named no conversation, so each revival would start afresh.');
    const reopened = refuseWaiting(await nexus.restart(name));
    const rows = await all(nexus.log(name, { signal: this.#signal }));
    // A TUI may give a fresh conversation the old id.
    const isLost = rows.some((row) => row.kind === 'notice' && row.text.includes(`${resumeId} is gone`));
    if (isLost || reopened.resumeId !== resumeId)
      throw new Error('A new process did not reopen its conversation, so each revival would start afresh.');
    return [['resume', 'seen', 'A new process reopened its conversation.']];
  }

  async #answerRequests(): Promise<void> {
    const nexus = this.#nexus;
    for await (const event of nexus.events({ signal: this.#signal })) {
      const [agent] = event.type === 'roster' ? event.agents : event.type === 'agent' ? [event.agent] : [];
      if (agent?.name !== this.name) continue;
      if (agent.requests.length === 0) refuseWaiting(agent);
      for (const request of agent.requests.filter(({ id }) => !this.#requests.some((known) => known.id === id))) {
        this.#requests.push(request);
        const allow = isTheCommand(request, this.#command);
        await nexus.calls.call('answer', { agent: this.name, id: request.id, allow });
      }
    }
  }
}

function refuseWaiting(agent: Agent): Agent {
  if (agent.state !== 'waiting') return agent;
  throw new Error(
    `It waits for a person: ${agent.detail ?? 'it does not say why'}\nRun it by hand to settle that. If it asks whether to trust the folder, name one that it trusts with --cwd.`,
  );
}

async function all<T>(items: AsyncIterable<T>): Promise<T[]> {
  const list: T[] = [];
  for await (const item of items) list.push(item);
  return list;
}
