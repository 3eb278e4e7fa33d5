// An agent for one message: launched, asked and removed.
import type { Agent } from '../protocol/agent.js';
import { checkBody } from '../protocol/body.js';
import type { Params } from '../protocol/daemon-api.js';
import { codeOf, messageOf, NexusError } from '../protocol/errors.js';
import { newId } from '../protocol/ids.js';
import type { Message } from '../protocol/message.js';
import { labelOf } from '../protocol/names.js';
import { standingOf } from '../protocol/standing.js';
import { deferred, unlessAborted, within } from '../system/deferred.js';
import { plain } from '../text/paint.js';
import { requestLines } from '../text/requests.js';
import { fateOfWorktree } from '../text/worktrees.js';
import type { Calls } from './calls.js';
import { launch } from './launching.js';
import type { RunOptions, RunResult } from './options.js';
import { ask } from './sending.js';
import { readLog } from './streams.js';
import { TimeLimit } from './time-limit.js';

/** How long the last rows may take to arrive. */
const LAST_ROWS_MS = 1000;

export async function runOnce(
  calls: Calls,
  request: Params<'launch'>,
  body: string,
  options: RunOptions,
): Promise<RunResult> {
  checkBody(body);
  options.signal?.throwIfAborted();
  const run = new Run(calls, options);
  const [asked] = await Promise.allSettled([run.launchAndAsk(request, body)]);
  const agent = await run.cleanUp();
  if (asked.status === 'rejected') throw asked.reason;
  return { ...asked.value, agent };
}

class Run {
  readonly #id = newId('s');
  /** Aborts with the reason for which the run fails, or once it is over. */
  readonly #stop = new AbortController();
  /** Ends the stream of events, which the clean-up still needs. */
  readonly #gone = new AbortController();
  /** The agent exists, or never will. */
  readonly #enrolled = deferred();
  /** The number of the last turn whose rows have all arrived, and the arrival of the next one's. */
  #shown = { turn: 0, next: deferred() };
  #exists = false;
  #message?: Message;
  #need?: { key: string; settled: AbortController };

  constructor(
    private readonly calls: Calls,
    private readonly options: RunOptions,
  ) {}

  async launchAndAsk(request: Params<'launch'>, body: string): Promise<Message> {
    const { calls, options } = this;
    const id = this.#id;
    const fail = (error: unknown): void => this.#stop.abort(error);
    const limit = new TimeLimit(options);
    limit.start('The time was up before the turn had ended. Give it more with --timeout.');
    const signal = AbortSignal.any([limit.signal, this.#stop.signal]);
    const launched = launch(calls, { ...request, id, name: request.name ?? `run-${id.slice(-6)}` }, options);
    void Promise.allSettled([launched]).then(() => this.#enrolled.resolve());
    this.#followEvents().catch(fail);
    try {
      const agent = await unlessAborted(launched, signal);
      this.#followRecord(agent).catch(fail);
      const onAccepted = (accepted: Message): void => void (this.#message = accepted);
      this.#message = await ask(calls, id, body, { signal, timeoutMs: Infinity, disposable: true, onAccepted });
      const message = await this.#withLaterTurns(this.#message, signal);
      if (message.turn !== null && options.onRow) await within(LAST_ROWS_MS, this.#rowsShown(message.turn));
      return message;
    } finally {
      limit.stop();
      this.#stop.abort();
      this.#need?.settled.abort();
    }
  }

  /** It never throws, since that would take the answer with it. */
  async cleanUp(): Promise<RunResult['agent']> {
    const { calls } = this;
    const { onProgress } = this.options;
    const agent = this.#id;
    try {
      await this.#enrolled.promise;
      const removed = await calls.follow('remove', { agent }, { onProgress });
      if (removed.worktree && (removed.worktreeKept ?? removed.savedAs))
        onProgress?.(fateOfWorktree(removed.worktree.path, removed));
      return removed;
    } catch (error) {
      if (codeOf(error) !== 'no_such_agent' && this.#exists)
        onProgress?.(`The agent may be left: ${messageOf(error)} Remove it with "nexus rm ${agent}".`);
      return null;
    } finally {
      this.#gone.abort();
    }
  }

  /** A plan may be put up after its turn, and be carried out in the next. The last turn then speaks for the run. */
  async #withLaterTurns(message: Message, signal: AbortSignal): Promise<Message> {
    if (message.outcome !== 'completed' || message.turn === null) return message;
    const wait = { agent: this.#id, strict: true, answerAfter: message.turn };
    const { lastTurn, answer } = await this.calls.follow('waitFor', wait, { signal });
    if (!lastTurn || answer === undefined) return message;
    const { turn, outcome, error } = lastTurn;
    return {
      ...message,
      turn,
      outcome,
      error,
      ...(outcome === 'failed' ? { state: 'failed', answer: undefined } : { answer }),
    };
  }

  async #rowsShown(turn: number): Promise<void> {
    while (this.#shown.turn < turn) await this.#shown.next.promise;
  }

  async #followEvents(): Promise<void> {
    const events = this.calls.stream('events', (_, last) => ({ after: last?.cursor }), this.#gone.signal);
    for await (const event of events) {
      if (event.type === 'message' && event.message.id === this.#message?.id) this.#message = event.message;
      const agents = event.type === 'roster' ? event.agents : event.type === 'agent' ? [event.agent] : [];
      const agent = agents.find(({ sessionId }) => sessionId === this.#id);
      if (agent) this.#review(agent);
    }
  }

  async #followRecord(agent: Agent): Promise<void> {
    const { onRow } = this.options;
    if (!onRow) return;
    for await (const row of readLog(this.calls, this.#id, { follow: true, peek: true, signal: this.#stop.signal })) {
      onRow(row, agent);
      if (row.kind !== 'turn_end') continue;
      this.#shown.next.resolve();
      this.#shown = { turn: row.turn, next: deferred() };
    }
  }

  #review(agent: Agent): void {
    this.#exists = true;
    this.#enrolled.resolve();
    const isHeld = standingOf(agent) === 'budget' || (agent.state === 'limited' && agent.retriesAt === null);
    if (isHeld && agent.queued > 0)
      this.#stop.abort(new NexusError('over_limit', `It cannot run now: ${agent.detail}`));
    const key = agent.state === 'waiting' ? (agent.requests[0]?.id ?? 'a person') : undefined;
    if (key === this.#need?.key) return;
    this.#need = void this.#need?.settled.abort();
    // A refused login fails the turn too, and the receipt says more.
    if (key === undefined || this.#stop.signal.aborted || this.#message?.state === 'failed') return;
    const { settled } = (this.#need = { key, settled: new AbortController() });
    const { onNeed = refuse } = this.options;
    (async () => onNeed(agent, settled.signal))().catch((error: unknown) => {
      if (!settled.signal.aborted) this.#stop.abort(error);
    });
  }
}

/** What a run does when a person is needed, and none is there. */
export function refuse(agent: Agent): never {
  const [request] = agent.requests;
  const what = request ? `\n${requestLines(request, plain).join('\n')}\n` : ` ${agent.detail ?? ''}\n`;
  const next = request
    ? 'Run it from a terminal, or decide beforehand with --permissions allow or deny.'
    : `Fix that in "nexus launch ${agent.harness}", then run it again.`;
  throw new NexusError('needs_person', `${labelOf(agent)} needs a person, and none can answer here:${what}${next}`);
}
