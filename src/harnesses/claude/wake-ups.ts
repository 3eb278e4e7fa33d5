import { join } from 'node:path';
import * as z from 'zod';
import type { BridgeContext } from '../bridge.js';
import { listOf, text } from '../shared/lenient.js';
import { readJsonFile } from './config.js';
import type { HookOf } from './payloads.js';

const WAKING_TOOLS = ['CronCreate', 'ScheduleWakeup', 'Monitor'];
const SCHEDULE = '.claude/scheduled_tasks';

const schedule = z.object({ tasks: listOf(z.object({ createdBySessionId: text })) });
const lock = z.object({ sessionId: z.string() });

/** Whether Claude has set itself to start a turn later. Each Stop hook has the whole list. */
export class WakeUps {
  #any: boolean;

  /** Claude takes its scheduled prompts up again at a resume, and says so only at the next Stop. */
  constructor(private readonly context: Pick<BridgeContext, 'cwd' | 'state' | 'emit'>) {
    this.#any = context.state.wakeUps === true;
  }

  /** A turn that is cut has no Stop. */
  called(tool: string): void {
    if (WAKING_TOOLS.includes(tool)) this.#set(true);
  }

  stopped({ session_crons: crons, background_tasks: tasks }: HookOf<'Stop' | 'StopFailure'>): void {
    this.#set(crons.length > 0 || tasks.some(({ type }) => type === 'monitor'));
  }

  arePending(conversation: string | undefined): boolean {
    return this.#any || this.#hasDurable(conversation);
  }

  /** These are in the project's file, and not on the list. Those whose maker has gone fall to the holder of its lock. */
  #hasDurable(conversation: string | undefined): boolean {
    const read = (extension: string): unknown => readJsonFile(join(this.context.cwd, `${SCHEDULE}.${extension}`));
    const holdsLock = lock.safeParse(read('lock')).data?.sessionId === conversation;
    const tasks = schedule.safeParse(read('json')).data?.tasks ?? [];
    return tasks.some(({ createdBySessionId: maker = conversation }) => holdsLock || maker === conversation);
  }

  #set(any: boolean): void {
    if (any !== this.#any) this.context.emit({ type: 'state', state: { wakeUps: any } });
    this.#any = any;
  }
}
