import * as z from 'zod';
import type { BridgeContext } from '../../bridge.js';
import { listOf } from '../../shared/lenient.js';
import type { Api } from './api.js';

const TAKEN_OVER =
  "OpenCode's background service started during a turn of this conversation, took that turn for one of its own, " +
  'and ran it too. What it did is in the conversation, but not in this record. To prevent it, keep the service ' +
  'running ("opencode service start"), or turn it off ("opencode service set disabled true").';

const restarts = listOf(
  z.object({ metadata: z.object({ notice: z.literal('restart') }), time: z.object({ created: z.number() }) }),
);

/**
 * All of a user's servers share one database, and the background service goes on with every unfinished turn that it
 * finds there when it starts. No other server can stop that, or hears of it, but it leaves a note in the history.
 */
export class Takeovers {
  #since: number;

  constructor(
    private readonly api: Api,
    private readonly context: Pick<BridgeContext, 'state' | 'emit'>,
  ) {
    const { takeoversSince } = context.state;
    this.#since = typeof takeoversSince === 'number' ? takeoversSince : this.#keep(Date.now());
  }

  async check(session: string): Promise<void> {
    const notes = await this.api.call('GET', `/session/${session}/message?type=synthetic&order=desc&limit=10`);
    const at = restarts.parse(notes)[0]?.time.created ?? 0;
    if (at <= this.#since) return;
    this.#since = this.#keep(at);
    this.context.emit({ type: 'notice', text: TAKEN_OVER });
  }

  #keep(takeoversSince: number): number {
    this.context.emit({ type: 'state', state: { takeoversSince } });
    return takeoversSince;
  }
}
