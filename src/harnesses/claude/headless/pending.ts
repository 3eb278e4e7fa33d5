import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { BridgeContext, BridgeEvent } from '../../bridge.js';
import { configDirectory, readJsonFile } from '../config.js';
import { hookPayload } from '../payloads.js';
import { findTranscript } from '../transcripts.js';
import { WakeUps } from '../wake-ups.js';

/** What an idle Claude would lose by sleeping. Its messages do not say, so runtime/stop-plugin saves each Stop hook. */
export class Pending {
  readonly stopFile: string;
  readonly #wakeUps: WakeUps;
  #hadTurn = false;
  #hasTeammate = false;

  constructor(private readonly context: BridgeContext) {
    this.stopFile = join(context.scratch, 'stop.json');
    this.#wakeUps = new WakeUps(context);
  }

  see(event: BridgeEvent): void {
    // A Stop that came before a call says nothing of that call.
    if (event.type === 'tool_start' || event.type === 'turn_end') this.#takeStop();
    this.#hadTurn ||= event.type === 'turn_end';
    if (event.type === 'tool_start') this.#wakeUps.called(event.call.name);
  }

  reason(conversation: string): string | undefined {
    if (this.#wakeUps.arePending(conversation)) return 'a wake-up of its own';
    if (this.#hasTeammate) return 'a background job';
    const isKept = !this.#hadTurn || findTranscript(configDirectory(this.context), conversation);
    return isKept ? undefined : 'a conversation that could not be resumed';
  }

  #takeStop(): void {
    const { data: hook } = hookPayload.safeParse(readJsonFile(this.stopFile));
    if (hook?.hook_event_name !== 'Stop') return;
    rmSync(this.stopFile, { force: true });
    this.#wakeUps.stopped(hook);
    this.#hasTeammate = hook.background_tasks.some(({ type }) => type === 'teammate');
  }
}
