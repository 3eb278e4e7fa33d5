// Follows what a session spends, and how full its context is.
import * as z from 'zod';
import type { JsonObject } from '../../protocol/agent.js';
import type { Usage } from '../../protocol/row.js';
import type { BridgeContext, BridgeEvent } from '../bridge.js';
import { maybe } from '../shared/lenient.js';
import type { AcpProfile, OpenSession } from './profile.js';
import { countTurn, readCounts, tally, usageOf, type Counts, type Observed, type Tally } from './tokens.js';
import { fieldsOf } from './tool-content.js';

/** A context also loses a little when the thinking of earlier turns is dropped. */
const SHRUNK = 0.75;

const usageUpdate = z.object({
  sessionUpdate: z.literal('usage_update'),
  used: maybe(z.number().positive()),
  cost: maybe(z.object({ amount: z.number(), currency: z.literal('USD') })),
});
const stored = tally.extend({ conversation: z.string() });
const quota = z.object({ token_count: z.object({ input_tokens: z.number(), output_tokens: z.number() }) });

interface Watched extends Pick<Observed, 'fewest' | 'most' | 'before' | 'sizes' | 'irregular'> {
  /** A call has ended, and the model has not been heard since. */
  afterCall?: boolean;
  /** Its tokens have been told response by response. */
  counted?: boolean;
}

export class Meter {
  #tally: Tally;
  #hasReported = false;
  /** The conversation's cost so far, and the tokens in its context, where the agent reports them. */
  #cost: number;
  #size?: number;
  #turn: Watched = { fewest: 1, most: 1, sizes: [], irregular: false };

  constructor(
    private readonly context: Pick<BridgeContext, 'state' | 'emit'>,
    private readonly session: Pick<OpenSession, 'id' | 'resumed'>,
    private readonly profile: Pick<AcpProfile, 'usageSpan' | 'extras'>,
  ) {
    this.#cost = session.resumed ? z.number().catch(0).parse(context.state.acpCost) : 0;
    const { data } = stored.safeParse(context.state.acpTokens);
    this.#tally = data?.conversation === session.id ? data : { agreed: 0 };
  }

  /** An update from before this run's first prompt: what it tells was spent earlier. */
  startFrom(update: JsonObject): void {
    const { used, cost } = usageUpdate.safeParse(update).data ?? {};
    this.#size = used ?? this.#size;
    if (cost && (this.#cost === 0 || cost.amount < this.#cost)) this.#cost = cost.amount;
  }

  /** Any other update. True if the context has been compacted: not every agent says so, but it shrinks. */
  see(update: JsonObject): boolean {
    const { used, cost } = usageUpdate.safeParse(update).data ?? {};
    if (cost) this.#countCost(cost.amount);
    if (this.profile.extras) this.#countResponse(update);
    const compacted =
      (update.sessionUpdate === 'compaction_update' && update.status === 'completed') ||
      (used !== undefined && used < (this.#size ?? 0) * SHRUNK);
    if (used !== undefined && used !== this.#size) this.#turn.sizes.push((this.#size = used));
    this.#turn.irregular ||= compacted;
    return compacted;
  }

  beginPrompt(isCommand: boolean): void {
    this.#turn = { fewest: 1, most: 1, before: this.#size, sizes: [], irregular: isCommand };
  }

  /** The result of a call goes to the model in a further request. */
  follow({ type }: BridgeEvent): void {
    const turn = this.#turn;
    if (type === 'tool_end') turn.most++;
    if (type === 'chunk' && turn.afterCall) turn.fewest++;
    if (type === 'chunk' || type === 'tool_end') turn.afterCall = type === 'tool_end';
  }

  /** The tokens of the turn that this reply ends, unless they have been told. */
  endPrompt(result: JsonObject, completed: boolean): Usage | undefined {
    const counts = this.#turn.counted ? undefined : countsIn(result);
    if (!counts) return undefined;
    const irregular = this.#turn.irregular || !completed;
    const seen = { ...this.#turn, irregular, revived: !this.#hasReported, inherited: this.session.resumed };
    const { own, tally } = countTurn(counts, this.#tally, seen, this.profile.usageSpan);
    this.#hasReported ||= tally !== this.#tally;
    this.#tally = tally;
    this.context.emit({ type: 'state', state: { acpTokens: { ...tally, conversation: this.session.id } } });
    return usageOf(own);
  }

  #countCost(total: number): void {
    // Some agents count from zero again in a new process.
    const costUsd = total >= this.#cost ? total - this.#cost : total;
    this.#cost = total;
    this.context.emit({ type: 'state', state: { acpCost: total } });
    this.context.emit({ type: 'usage', usage: { inputTokens: 0, outputTokens: 0, costUsd } });
  }

  /** Some agents give each response's tokens with a chunk of it. */
  #countResponse({ sessionUpdate, _meta }: JsonObject): void {
    const counts = sessionUpdate === 'agent_message_chunk' && readCounts(fieldsOf(_meta).usage);
    if (!counts) return;
    this.#turn.counted = true;
    this.context.emit({ type: 'usage', usage: usageOf(counts) });
  }
}

/** `usage` is a draft of the protocol, so some agents keep theirs in `_meta`. */
function countsIn({ usage, _meta }: JsonObject): Counts | undefined {
  const meta = fieldsOf(_meta);
  const counted = quota.safeParse(meta.quota).data?.token_count;
  return (
    readCounts(usage) ??
    readCounts(meta.usage) ??
    (counted && { prompt: counted.input_tokens, output: counted.output_tokens })
  );
}
