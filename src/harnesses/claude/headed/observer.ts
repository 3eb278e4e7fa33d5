import { messageOf } from '../../../protocol/errors.js';
import type { BridgeContext, BridgeEvent, PastTurn } from '../../bridge.js';
import { configDirectory } from '../config.js';
import { began, instructionsIn } from '../instructions.js';
import { readPast } from '../past.js';
import { isAllowed, missingTools } from '../mcp-server.js';
import { Dialogs } from './dialogs.js';
import { watchFile } from '../files.js';
import { isIdle, modelEvents, type HookOf, type Status } from '../payloads.js';
import { awaitTranscript, findTranscript } from '../transcripts.js';
import { WakeUps } from '../wake-ups.js';
import { SessionFiles } from './session.js';
import type { HookCall, Spool } from './spool.js';
import { Translator } from './translator.js';
import type { Turn } from './turn.js';

/** How long an idle Claude gets to write the end of its turn. Esc before the first token writes none. */
const QUIET_MS = 2000;

const NO_TRANSCRIPT =
  'Claude Code keeps no transcript, as with CLAUDE_CODE_SKIP_PROMPT_HISTORY. So the record has only tools and final answers, no tokens are counted, and a revival starts afresh.';

/** Turns all that one Claude Code process reveals about itself into events. It looks only when a file changes. */
export class Observer {
  readonly translator = new Translator((tools) => missingTools(tools, this.context));
  readonly dialogs: Dialogs;
  /** Known from the first SessionStart. Behind a wrapper script it is not the process that was started. */
  #pid: number | undefined;
  #conversation: string | undefined;
  #quiet: NodeJS.Timeout | undefined;
  #closed = false;
  #lacksTranscript = false;
  #hadTurn = false;
  readonly #startedAt = Date.now();
  readonly #wakeUps: WakeUps;
  readonly #files: SessionFiles;
  readonly #unwatch: () => void;

  constructor(
    private readonly spool: Spool,
    private readonly context: BridgeContext,
    private readonly emit: (event: BridgeEvent) => void,
    private readonly afterLook: () => void,
  ) {
    this.dialogs = new Dialogs(emit, (key, decision) => spool.answer(key, decision));
    this.#wakeUps = new WakeUps(context);
    this.#files = new SessionFiles(configDirectory(context), () => this.look());
    this.#unwatch = watchFile(spool.index.path, () => this.look());
  }

  /** The menu at a limit needs nobody's answer, so Claude counts as idle under it. */
  get status(): Status | undefined {
    const { status } = this.#files;
    return this.translator.limitWait.showsMenu(status) ? { ...status, status: 'idle' } : status;
  }

  /** Claude is set to go on after a limit, or offers to. Esc ends both. */
  get waitsAtLimit(): boolean {
    const { turn, limitWait } = this.translator;
    return !turn && ((limitWait.isSet && !limitWait.isSuperseded) || limitWait.showsMenu(this.#files.status));
  }

  /** What it would lose by sleeping, apart from what its screen shows. */
  get pending(): string | undefined {
    if (this.waitsAtLimit || this.#wakeUps.arePending(this.#conversation)) return 'a wake-up of its own';
    // Between turns, as while a teammate lives.
    if (this.status?.status !== 'idle') return 'a background job';
    return this.#hadTurn && !this.#files.hasTranscript ? 'a conversation that could not be resumed' : undefined;
  }

  get heardHooks(): boolean {
    return this.#pid !== undefined;
  }

  started(pid: number): void {
    if (!this.heardHooks) this.#files.followProcess(pid);
    this.look();
  }

  look(): void {
    if (this.#closed) return;
    try {
      this.#catchUp();
    } catch (error) {
      this.emit({ type: 'broken', reason: `Nexus could not follow Claude Code: ${messageOf(error)}.` });
    }
    this.afterLook();
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#quiet);
    this.#unwatch();
    this.#files.close();
    this.dialogs.close();
  }

  #catchUp(): void {
    // A hook runs before its rows are written. Read in this order, no row is seen without its hook.
    const rows = this.#files.read();
    const calls = this.spool.take();
    const switchAt = calls.findIndex((call) => this.#switchesConversation(call));
    const later = switchAt === -1 ? [] : calls.splice(switchAt);
    for (const call of calls) this.#onCall(call);
    for (const row of rows) {
      if (row.type === 'assistant' && !row.isSidechain) this.#forward(modelEvents(row.message.model));
      this.#forward(this.translator.row(row));
    }
    for (const call of later) this.#onCall(call);
    if (later.length > 0) return this.#catchUp();
    this.dialogs.update(this.status, this.translator.turn !== undefined);
    this.spool.markSuperseded(this.translator.limitWait.isSuperseded);
    this.#settleLater();
  }

  #switchesConversation({ hook }: HookCall): boolean {
    return hook?.hook_event_name === 'SessionStart' && hook.session_id !== this.#conversation;
  }

  #onCall({ key, pid, hook }: HookCall): void {
    if (!hook) return;
    // A resumed conversation gets its model back before it starts.
    if (['SessionStart', 'PostModelSwitch'].includes(hook.hook_event_name) && !this.heardHooks) this.#pin(pid);
    // Another process is a nested Claude that was given our plugin.
    const isOurs = pid === this.#pid;
    if (hook.hook_event_name === 'PermissionRequest') {
      if (isOurs && isAllowed(hook.tool_name, hook.permission_mode, this.context))
        return this.spool.answer(key, { behavior: 'allow' });
      return isOurs ? this.dialogs.request(key, hook) : this.spool.answer(key);
    }
    if (!isOurs) return;
    if (hook.agent_id !== undefined) return this.#countSubagents();
    if (hook.hook_event_name === 'SessionStart') return this.#onSessionStart(hook);
    if (hook.hook_event_name === 'PostModelSwitch') return this.#forward(modelEvents(hook.to_model));
    this.#files.followMove(hook);
    this.#forward(this.translator.hook(hook));
    // By hooks alone, since the row of a call may come after the Stop.
    if (hook.hook_event_name === 'PreToolUse') this.#wakeUps.called(hook.tool_name);
    if (hook.hook_event_name !== 'Stop') return;
    this.#wakeUps.stopped(hook);
    this.#hadTurn = true;
  }

  #pin(pid: number): void {
    this.#pid = pid;
    if (pid === 0) return this.emit({ type: 'broken', reason: "Claude Code's hooks did not name its process." });
    this.#files.followProcess(pid);
    this.emit({ type: 'pid', pid });
  }

  #onSessionStart(hook: HookOf<'SessionStart'>): void {
    if (hook.session_id === this.#conversation) return;
    const isFirst = this.#conversation === undefined;
    const isNew = hook.source === 'startup' || hook.source === 'clear';
    this.#conversation = hook.session_id;
    this.#hadTurn = false;
    this.#forward(this.translator.switchConversation());
    this.#files.followConversation(hook, isNew);
    // The record has the turns of a branch that is made in the TUI.
    const hasPast = !isNew && (isFirst || hook.source !== 'fork');
    const before = isFirst ? this.#startedAt : Date.now();
    const locate = hook.source === 'fork' ? awaitTranscript : findTranscript;
    const past = async (): Promise<PastTurn[]> =>
      readPast(await locate(configDirectory(this.context), hook.session_id), before);
    this.emit({ type: 'conversation', id: hook.session_id, ...(hasPast && { past }) });
    this.#forward([...modelEvents(hook.model), ...(isNew ? [began(instructionsIn(this.context.argv))] : [])]);
  }

  /** Some ends leave no trace but silence. */
  #settleLater(): void {
    clearTimeout(this.#quiet);
    const { turn, subagents, jobs } = this.translator;
    const status = this.status?.status;
    // With a subagent in the background the status stays busy between turns.
    const seemsOver = isIdle(this.status) || turn?.stop?.hook_event_name === 'StopFailure';
    if (turn ? !seemsOver : !subagents.any && !jobs.any) return;
    this.#quiet = setTimeout(() => {
      this.look();
      if (this.translator.turn !== turn) return;
      // Claude is idle for a moment between the end of a command and its report. That look has begun a new wait.
      if (!turn && this.status?.status !== status) return;
      const events = turn
        ? this.#endQuietly(turn)
        : [...subagents.giveUp(isIdle(this.status)), ...jobs.giveUp(this.status)];
      clearTimeout(this.#quiet);
      this.#forward(events);
      if (events.length > 0) this.look();
    }, QUIET_MS);
  }

  #endQuietly({ stop }: Turn): BridgeEvent[] {
    if (!isIdle(this.status) && !stop) return [];
    const isNews = stop !== undefined && !this.#files.hasTranscript && !this.#lacksTranscript;
    this.#lacksTranscript ||= isNews;
    return [...(isNews ? [{ type: 'notice', text: NO_TRANSCRIPT } as const] : []), ...this.translator.end()];
  }

  #countSubagents(): void {
    const usage = this.#files.subagentUsage?.take();
    if (usage) this.emit({ type: 'usage', usage });
  }

  #forward(events: BridgeEvent[]): void {
    for (const event of events) {
      if (event.type === 'turn_end' || event.type === 'subagents') this.#countSubagents();
      this.emit(event);
      if (event.type === 'turn_end') this.dialogs.turnEnded(this.translator.turn !== undefined);
    }
  }
}
