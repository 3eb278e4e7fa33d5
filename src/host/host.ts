import type { Terminal } from '../backends/backend.js';
import { backendFor } from '../backends/registry.js';
import type { Bridge, BridgeEvent, Exit, Screen } from '../harnesses/bridge.js';
import type { Harness, HarnessMode } from '../harnesses/harness.js';
import { messageOf, NexusError } from '../protocol/errors.js';
import { runtimeMarker, type HostParams, type HostStatus, type RuntimeSpec } from '../protocol/host-api.js';
import { HUMAN, labelOf } from '../protocol/names.js';
import { recordPath } from '../store/record.js';
import { deferred, within } from '../system/deferred.js';
import { isDying, type ProcessId } from '../system/processes.js';
import { sharedServers } from '../system/shared-servers.js';
import { sweep } from '../system/sweep.js';
import { Children } from './children.js';
import { agentEnvironment, bridgeContext, type Runtime } from './context.js';
import { adviseOnStart, adviseOnVersion, explainExit, inFull, type Ending } from './explain.js';
import { MailSlot } from './mail-slot.js';
import { Past } from './past.js';
import { answerByPolicy } from './permissions.js';
import { Recorder } from './recorder.js';
import { Reporter } from './reporter.js';
import { explainSandbox } from './sandbox.js';
import { Strays } from './strays.js';
import { judgeSleep } from './wakefulness.js';
import { Tracker, type Input } from './tracker.js';

const NOTICE_DEATH_MS = 2000;
const HALT_MS = 2000;
/** The daemon need not hear of every key. */
const VIEWED_EVERY_MS = 10_000;

/** One agent's life in one process: it starts the harness, does what the daemon asks, and ends what it started. */
export class Host {
  readonly reporter: Reporter;
  readonly tracker: Tracker;
  readonly #ended = deferred();
  /** Resolves when nothing of the agent is left running. */
  readonly ended = this.#ended.promise;
  readonly #children: Children;
  readonly #slot: MailSlot;
  readonly #strays: Strays;
  readonly #bridge = deferred<Bridge>();
  /** The same, for an end that cannot wait for it. */
  #startedBridge?: Bridge;
  #terminal?: Terminal;
  #ending?: string;
  /** Set if it ends in order to sleep. */
  #sleep?: { screen?: Screen };
  #survivors?: ProcessId[];
  /** Why the start is taking long. */
  #silence?: string;
  #viewed?: HostStatus['viewed'];
  /** Answers by `--permissions` that are on their way. One given between turns may start the next. */
  #answering = 0;

  constructor(
    readonly runtime: Runtime,
    private readonly harness: Harness,
    private readonly mode: HarnessMode,
  ) {
    const { home, spec } = runtime;
    const recorder = new Recorder(recordPath(home, spec.sessionId), (row) => this.reporter.show(row));
    const tracker = (this.tracker = new Tracker(recorder, spec.facts, (input) => authorOf(input, spec)));
    const env = agentEnvironment(runtime);
    this.#children = new Children({ cwd: spec.cwd, env }, () => this.reporter.flush());
    const family = { marker: runtimeMarker(runtime.id), isShared: sharedServers(spec.sharedServers) };
    this.#strays = new Strays({ ...family, roots: () => this.#children.started });
    this.reporter = new Reporter(runtime, tracker, () => ({
      status: this.#status(),
      children: this.#children.started,
      survivors: this.#survivors,
      ending: this.#ending,
    }));
    const note = this.reporter.noteDurably.bind(this.reporter);
    this.#slot = new MailSlot({ tracker, mode, note, onChange: () => this.#changed() });
  }

  async start(): Promise<void> {
    const { home, id, spec } = this.runtime;
    const { sessionId, place } = spec;
    setTimeout(() => void this.#onSlowStart(), this.mode.startupMs);
    try {
      this.reporter.noteDurably([]);
      if (this.tracker.recorder.open(spec.facts.spending)) this.tracker.learn({ spending: undefined });
      for (const text of [...(spec.revival ? ['Revived.'] : spec.isAdoption ? ['Adopted.'] : []), ...spec.notices])
        this.tracker.follow({ type: 'notice', text });
      const running = { home, sessionId, place, label: labelOf(spec), runtimeId: id };
      const terminal = (this.#terminal = await backendFor(spec.backend).openTerminal?.(running, (stays) =>
        this.#viewedNow(stays),
      ));
      const hadRecord = this.tracker.recorder.turn > 0 && Boolean(spec.facts.resumeId ?? spec.facts.forkOf);
      const past = new Past(this.tracker, hadRecord, (event) => this.#follow(event));
      const emit = (event: BridgeEvent): void => past.follow(event);
      const bridge = await this.mode.start(bridgeContext(this.runtime, { children: this.#children, terminal, emit }));
      this.#startedBridge = bridge;
      this.#bridge.resolve(bridge);
    } catch (error) {
      await this.#break(`${this.harness.id} did not start: ${messageOf(error).replace(/\.?$/, '.')}`);
    }
  }

  async deliver(params: HostParams<'deliver'>): Promise<boolean> {
    const bridge = await this.#bridge.promise;
    const { pid } = this.#children;
    // Mail that is handed to a dying harness would end with an unknown outcome. Refused, it waits for the revival.
    const dying = pid !== null && isDying(pid);
    if (dying) await within(NOTICE_DEATH_MS, this.ended);
    const taken = !dying && this.#ending === undefined && this.#slot.take(bridge, params);
    if (!taken) this.reporter.flush();
    return taken;
  }

  async cut(params: HostParams<'cut'>): Promise<void> {
    // A plan may wait for its answer after the turn has ended.
    const asksBetweenTurns = !this.tracker.turn && this.tracker.needs.requests.size > 0 && params.by === undefined;
    if (asksBetweenTurns || this.#slot.beginCut(params))
      await (await this.#bridge.promise).interrupt(params.by !== undefined);
  }

  async answer({ id, ...answer }: HostParams<'answer'>): Promise<void> {
    const [key] = [...this.tracker.needs.requests].find(([, request]) => request.id === id) ?? [];
    if (key === undefined) throw new NexusError('not_possible', `The request ${id} has been answered already.`);
    await (await this.#bridge.promise).answer(key, answer);
    this.#follow({ type: 'approval_closed', key });
    this.reporter.flush();
  }

  async hasDraft(): Promise<boolean> {
    const seen = await this.#terminal?.look();
    return seen !== undefined && (await this.#startedBridge?.staysAwakeFor?.(seen.screen)) === 'a draft';
  }

  /** Answers with what keeps it awake, or with null as it begins to end. */
  async sleep(): Promise<string | null> {
    const parts = { tracker: this.tracker, bridge: await this.#bridge.promise, terminal: this.#terminal };
    const verdict = await judgeSleep({ ...parts, hasStrays: () => this.#strays.any });
    if (verdict.awakeFor !== undefined) return verdict.awakeFor;
    if (this.#ending !== undefined || this.#answering > 0) return 'a turn';
    this.#sleep = verdict;
    void this.end({ cause: 'It went to sleep.' });
    return null;
  }

  /** Records why the agent ends, and ends all that runs for it. */
  async end(ending: Ending): Promise<void> {
    if (this.#ending !== undefined) return;
    this.#startedBridge?.flush?.();
    const why = (this.#ending = inFull(ending));
    const { tracker } = this;
    const halted = Promise.allSettled([tracker.works && this.#startedBridge?.halt?.()]);
    tracker.endTurn({ outcome: 'failed' }, { code: 'harness_exited', message: why });
    tracker.failMail({ code: 'outcome_unknown', message: `The harness had not confirmed it. ${why}` });
    tracker.follow({ type: 'notice', text: ending.cause });
    this.reporter.flush();
    try {
      const { id, spec } = this.runtime;
      await within(HALT_MS, halted);
      this.#survivors = await sweep(this.#children.started, runtimeMarker(id), sharedServers(spec.sharedServers));
      if (this.#survivors.length > 0) this.reporter.flush();
      this.#startedBridge?.close();
      await this.#terminal?.close();
      if (this.#sleep?.screen) await this.#terminal?.park?.(this.#sleep.screen, spec.cwd);
      this.#ended.resolve();
    } catch (error) {
      this.#ended.reject(error);
    }
  }

  #follow(event: BridgeEvent): void {
    if (this.#ending !== undefined) return;
    const { permissions, mode } = this.runtime.spec;
    this.#strays.follow(event);
    if (event.type === 'exited') return void this.#exited(event.exit);
    if (event.type === 'broken') return void this.#break(event.reason);
    if (event.type === 'pid') this.#children.pid = event.pid;
    else if (event.type === 'approval' && mode === 'headless' && permissions !== 'ask')
      void this.#answerByPolicy(event, permissions === 'allow');
    else if (event.type === 'blocked' && event.cause !== null && !this.tracker.ready)
      this.tracker.follow({ ...event, cause: explainSandbox(this.runtime, this.#children.started) ?? event.cause });
    else this.tracker.follow(event);
    this.#changed();
  }

  /** If the answer cannot be given, the request is left to a person. */
  async #answerByPolicy(request: Extract<BridgeEvent, { type: 'approval' }>, allow: boolean): Promise<void> {
    const { answer, notice } = answerByPolicy(request.asked, allow);
    this.tracker.follow({ type: 'notice', text: notice });
    this.#answering++;
    try {
      await (await this.#bridge.promise).answer(request.key, answer);
    } catch (error) {
      this.tracker.follow(request);
      this.#follow({ type: 'fault', during: 'Answering by --permissions', error });
    }
    this.#answering--;
    this.#changed();
  }

  #viewedNow(stays: boolean): void {
    const last = Date.parse(this.#viewed?.at ?? '');
    const isKnown = Date.now() - last < VIEWED_EVERY_MS && !(Date.parse(this.tracker.lastTurn?.at ?? '') >= last);
    if (isKnown && stays === this.#viewed?.stays) return;
    this.#viewed = { at: new Date().toISOString(), stays };
    this.reporter.flushSoon();
  }

  #changed(): void {
    this.#slot.review();
    this.reporter.flushSoon();
  }

  async #exited(exit: Exit): Promise<void> {
    const { cause, output } = explainExit(this.harness.id, exit);
    await this.end({
      cause: cause + (this.tracker.ready ? '' : adviseOnVersion(this.harness, this.runtime.spec)),
      output,
    });
  }

  async #break(reason: string): Promise<void> {
    await this.end({
      cause: reason + (this.tracker.ready ? '' : adviseOnStart(this.harness, this.runtime.spec)),
    });
  }

  async #onSlowStart(): Promise<void> {
    if (this.tracker.state !== 'starting') return;
    const { spec } = this.runtime;
    const silent = `${this.harness.id} has not reported in after ${this.mode.startupMs / 1000} s`;
    if (spec.mode === 'headless') return this.#break(`${silent}, and may not be speaking ACP.`);
    const hint = `${silent}, and may be showing a first-run dialog. See it with "nexus attach ${labelOf(spec)}".`;
    this.#silence =
      explainSandbox(this.runtime, this.#children.started) ??
      [hint, this.#startedBridge?.explainSilence?.()].filter(Boolean).join(' ') + adviseOnStart(this.harness, spec);
    this.#changed();
  }

  #status(): Omit<HostStatus, 'since'> {
    const { tracker } = this;
    const silence = tracker.state === 'starting' ? this.#silence : undefined;
    const state = tracker.state === 'idle' && this.#answering > 0 ? 'busy' : tracker.state;
    return {
      state: this.#ending === undefined ? (silence ? 'waiting' : state) : 'ending',
      detail: this.#ending ?? silence ?? tracker.detail,
      turn: tracker.recorder.turn,
      inTurn: tracker.turn !== undefined,
      cuttable: this.#slot.cuttable,
      pid: this.#children.pid,
      approvals: tracker.needs.approvals,
      requests: [...tracker.needs.requests.values()],
      busy: this.mode.busy,
      jobs: tracker.jobs,
      typed: tracker.typed,
      fault: tracker.fault,
      blockedBy: tracker.blockedBy,
      lastTurn: tracker.lastTurn,
      viewed: this.#viewed,
      asleep: this.#sleep && true,
    };
  }
}

/** A prompt among the harness's own arguments is the word of whoever launched it. */
function authorOf({ text, own }: Input, spec: RuntimeSpec): string {
  if (own) return labelOf(spec);
  const { promptedBy, argv } = spec;
  const prompt = text.trim();
  const inArgv = (word: string): boolean => word.trim() === prompt || word.trimEnd().endsWith(`=${prompt}`);
  return promptedBy !== null && argv.some(inArgv) ? promptedBy : HUMAN;
}
