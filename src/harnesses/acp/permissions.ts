import * as z from 'zod';
import { jsonObject, type JsonObject } from '../../protocol/agent.js';
import type { Answer, Asked } from '../../protocol/request.js';
import type { ToolCall } from '../../protocol/row.js';
import { deferred } from '../../system/deferred.js';
import type { BridgeContext } from '../bridge.js';
import { permissionFor } from '../shared/requests.js';
import type { AcpProfile } from './profile.js';

const permissionRequest = z.object({
  toolCall: jsonObject.catch({}),
  options: z.array(z.object({ optionId: z.string(), kind: z.string(), name: z.string().catch('') })).catch([]),
});

/** The agent's open permission requests. */
export class Permissions {
  readonly #open = new Map<string, (answer: Answer | null) => void>();
  #asked = 0;

  constructor(
    private readonly context: Pick<BridgeContext, 'emit'>,
    private readonly readCall: (toolCall: JsonObject) => ToolCall,
    private readonly profile: Pick<AcpProfile, 'allows' | 'grant'>,
  ) {}

  /** Serves `session/request_permission`. */
  async ask(params: unknown): Promise<JsonObject> {
    const { toolCall, options } = permissionRequest.parse(params);
    const call = this.readCall(toolCall);
    const grant = this.profile.grant?.(options, call);
    const answer: Answer | null = this.profile.allows?.(call)
      ? { allow: true }
      : await this.#askPerson({ ...permissionFor(call), always: grant?.covers });
    const kind = answer && (answer.allow ? 'allow_once' : 'reject_once');
    // Option ids and their order differ between agents. With no option for this once, nothing is chosen.
    const option = answer?.always ? grant?.option : options.find((each) => each.kind === kind);
    return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
  }

  answer(key: string, answer: Answer): void {
    this.#open.get(key)?.(answer);
  }

  cancelAll(): void {
    for (const choose of this.#open.values()) choose(null);
  }

  async #askPerson(asked: Asked): Promise<Answer | null> {
    const key = `acp-${++this.#asked}`;
    const choice = deferred<Answer | null>();
    this.#open.set(key, choice.resolve);
    this.context.emit({ type: 'approval', key, asked });
    const answer = await choice.promise;
    this.#open.delete(key);
    this.context.emit({ type: 'approval_closed', key });
    return answer;
  }
}
