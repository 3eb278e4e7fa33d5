import * as z from 'zod';
import { jsonObject, type JsonObject } from '../../protocol/agent.js';
import type { ToolCall } from '../../protocol/row.js';
import { deferred } from '../../system/deferred.js';
import type { BridgeContext } from '../bridge.js';
import type { AcpProfile } from './profile.js';

const permissionRequest = z.object({
  toolCall: jsonObject.catch({}),
  options: z.array(z.object({ optionId: z.string(), kind: z.string() })).catch([]),
});

/** The agent's open permission requests. */
export class Permissions {
  readonly #open = new Map<string, (kind: string | null) => void>();
  #asked = 0;

  constructor(
    private readonly context: Pick<BridgeContext, 'emit'>,
    private readonly readCall: (toolCall: JsonObject) => ToolCall,
    private readonly profile: Pick<AcpProfile, 'allows'>,
  ) {}

  /** Serves `session/request_permission`. */
  async ask(params: unknown): Promise<JsonObject> {
    const { toolCall, options } = permissionRequest.parse(params);
    const call = this.readCall(toolCall);
    const kind = this.profile.allows?.(call) ? 'allow_once' : await this.#askPerson(call);
    // Option ids and their order differ between agents. With no option for this once, nothing is chosen.
    const option = options.find((each) => each.kind === kind);
    return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
  }

  answer(key: string, allow: boolean): void {
    this.#open.get(key)?.(allow ? 'allow_once' : 'reject_once');
  }

  cancelAll(): void {
    for (const choose of this.#open.values()) choose(null);
  }

  async #askPerson({ tool, title }: ToolCall): Promise<string | null> {
    const key = `acp-${++this.#asked}`;
    const choice = deferred<string | null>();
    this.#open.set(key, choice.resolve);
    this.context.emit({ type: 'approval', key, title: tool === 'other' ? title : `${tool}: ${title}` });
    const kind = await choice.promise;
    this.#open.delete(key);
    this.context.emit({ type: 'approval_closed', key });
    return kind;
  }
}
