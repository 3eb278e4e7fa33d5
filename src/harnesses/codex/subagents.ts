import * as z from 'zod';
import type { ToolCall } from '../../protocol/row.js';
import type { BridgeEvent } from '../bridge.js';
import type { AppServer, ServerCall } from './app-server.js';
import { subagentsIn } from './items.js';
import { translate, type ThreadMemory } from './translate.js';

/** How long the turn for a subagent's report is awaited: when Codex is set to start one, and when it still might. */
const WAKE_MS = { expected: 15_000, possible: 1000 };

const aboutThread = z.object({ threadId: z.string(), item: z.unknown().optional(), turn: z.unknown().optional() });
const waitedFor = z.object({ tool: z.literal('wait'), status: z.literal('completed') });
const cutShort = z.object({ status: z.enum(['interrupted', 'failed']) });

interface OtherThread {
  memory: ThreadMemory;
  isSubagent: boolean;
  /** The call that started it, whose row stays open until it has reported. */
  call?: ToolCall;
  lastText: string;
  report?: { failed: boolean; output: string };
}

/** Follows the threads that the agent starts, at any depth: whether they work, what they use and what they report. */
export class Subagents {
  readonly #threads = new Map<string, OtherThread>();
  #running = 0;
  #agentWorks = false;
  #wake?: NodeJS.Timeout;

  constructor(
    private readonly server: Pick<AppServer, 'tryRequest' | 'wakesForReports'>,
    private readonly emit: (event: BridgeEvent) => void,
    private readonly agentThread: () => string | undefined,
  ) {}

  see(call: ServerCall): void {
    const { data } = aboutThread.safeParse(call.params);
    if (!data || !/^(turn\/|item\/|thread\/(tokenUsage|closed))/.test(call.method)) return;
    const isOwn = data.threadId === this.agentThread();
    if (isOwn && /^turn\/(started|completed)$/.test(call.method)) this.#agentWorks = call.method === 'turn/started';
    if (call.method === 'item/completed') this.#discover(data.item, isOwn);
    if (!isOwn) this.#follow(this.#thread(data.threadId), call);
    else if (call.method === 'turn/started' || waitedFor.safeParse(data.item).success) this.#stopWaiting();
    else if (cutShort.safeParse(data.turn).success) this.#dropRows();
    this.#review();
  }

  async interrupt(): Promise<void> {
    for (const [threadId, { isSubagent, memory }] of this.#threads) {
      // One that has just finished refuses.
      if (isSubagent && memory.turnId)
        await this.server.tryRequest('turn/interrupt', { threadId, turnId: memory.turnId });
    }
  }

  close(): void {
    this.#stopWaiting();
  }

  #thread(id: string): OtherThread {
    const thread = this.#threads.get(id) ?? { memory: { endedTurns: new Set() }, isSubagent: false, lastText: '' };
    this.#threads.set(id, thread);
    return thread;
  }

  #discover(item: unknown, byAgent: boolean): void {
    const { threadIds, startedBy } = subagentsIn(item);
    for (const id of threadIds.filter((each) => each !== this.agentThread())) {
      const thread = this.#thread(id);
      thread.isSubagent = true;
      if (byAgent) thread.call ??= startedBy;
    }
  }

  #follow(thread: OtherThread, call: ServerCall): void {
    if (call.method === 'thread/closed') thread.memory.turnId = undefined;
    for (const event of translate(call, thread.memory)) {
      if (event.type === 'prose' && event.of === 'text') thread.lastText = event.text;
      if (event.type === 'usage') this.emit(event);
      if (event.type !== 'turn_end') continue;
      const failed = event.outcome !== 'completed';
      thread.report = { failed, output: failed ? (event.error ?? 'It was interrupted.') : thread.lastText };
      if (thread.isSubagent && event.outcome !== 'interrupted') this.#awaitWake();
    }
  }

  /** The end of a turn that was cut short has closed them. */
  #dropRows(): void {
    for (const thread of this.#threads.values()) thread.call = undefined;
  }

  #awaitWake(): void {
    this.#stopWaiting();
    this.#wake = setTimeout(
      () => {
        this.#stopWaiting();
        this.#review();
      },
      this.server.wakesForReports && !this.#agentWorks ? WAKE_MS.expected : WAKE_MS.possible,
    );
  }

  #stopWaiting(): void {
    this.#wake = void clearTimeout(this.#wake);
  }

  #review(): void {
    const subagents = [...this.#threads.values()].filter(({ isSubagent }) => isSubagent);
    for (const thread of subagents) {
      if (!thread.call || !thread.report) continue;
      this.emit({ type: 'tool_end', call: thread.call, ...thread.report });
      thread.call = undefined;
    }
    const running = subagents.filter(({ memory }) => memory.turnId).length || (this.#wake ? 1 : 0);
    if (running !== this.#running) this.emit({ type: 'subagents', running: (this.#running = running) });
  }
}
