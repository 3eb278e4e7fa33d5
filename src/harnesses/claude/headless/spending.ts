import * as z from 'zod';
import { jsonObject, type JsonObject } from '../../../protocol/agent.js';
import type { Usage } from '../../../protocol/row.js';
import { addUsage } from '../../../protocol/usage.js';
import type { BridgeContext, BridgeEvent } from '../../bridge.js';
import { configDirectory } from '../config.js';
import { tokens } from '../payloads.js';
import { usageBeyond } from '../responses.js';
import { SubagentUsage } from '../subagent-usage.js';
import { findTranscript } from '../transcripts.js';

const notification = z.object({
  message: z.discriminatedUnion('type', [
    z.object({
      type: z.literal('stream_event'),
      parent_tool_use_id: z.null().optional(),
      event: z.discriminatedUnion('type', [
        z.object({ type: z.literal('message_start'), message: z.object({ usage: jsonObject }) }),
        z.object({ type: z.literal('message_delta'), usage: jsonObject }),
      ]),
    }),
    z.object({ type: z.literal('result'), usage: tokens }),
    z.object({ type: z.literal('assistant'), parent_tool_use_id: z.string() }),
    z.object({ type: z.literal('system'), subtype: z.literal('task_progress') }),
  ]),
});

/** Tells of tokens as each response ends. Only the stream has a response's final count. */
export class Spending {
  #atStart: JsonObject = {};
  /** Since the last result, which has the sum of its cycle. */
  #told: Usage | undefined;
  #subagents: SubagentUsage | undefined;

  constructor(
    private readonly emit: (event: BridgeEvent) => void,
    private readonly context: Pick<BridgeContext, 'cwd' | 'env'>,
  ) {}

  /** Claude's own totals go on from an earlier process or do not, as it ended. Its subagents' transcripts are sure. */
  open(conversation: string, isNew = false): void {
    const transcript = findTranscript(configDirectory(this.context), conversation);
    this.#subagents = transcript === undefined ? undefined : new SubagentUsage(transcript, { isNew });
  }

  follow(params: unknown, conversation: string): void {
    const message = notification.safeParse(params).data?.message;
    if (!message) return;
    if (message.type === 'stream_event') {
      const { event } = message;
      return event.type === 'message_start' ? void (this.#atStart = event.message.usage) : this.#ended(event.usage);
    }
    if (message.type === 'result') {
      this.#tell(usageBeyond(message.usage, this.#told));
      this.#told = undefined;
    }
    if (!this.#subagents) this.open(conversation, true);
    this.#tell(this.#subagents?.take());
  }

  /** The end of a response may leave out what its start has said. */
  #ended(atEnd: JsonObject): void {
    const usage = tokens.parse({ ...this.#atStart, ...Object.fromEntries(Object.entries(atEnd).filter(([, n]) => n)) });
    this.#told = addUsage(this.#told, usage);
    this.#tell(usage);
  }

  #tell(usage: Usage | undefined): void {
    if (usage) this.emit({ type: 'usage', usage });
  }
}
