import * as z from 'zod';
import { jsonObject, type JsonObject } from '../../protocol/agent.js';
import { deferred } from '../../system/deferred.js';
import type { BridgeContext } from '../bridge.js';
import type { AcpProfile, PermissionOption } from './profile.js';

const permissionRequest = z.object({
  toolCall: jsonObject.catch({}),
  options: z.array(z.object({ optionId: z.string(), kind: z.string() })).catch([]),
});

/** The agent's open permission requests. */
export class Permissions {
  readonly #open = new Map<string, (allow: boolean | null) => void>();
  #asked = 0;

  constructor(
    private readonly context: Pick<BridgeContext, 'emit'>,
    private readonly titleOf: (toolCall: JsonObject) => string,
    private readonly pickOption: AcpProfile['pickOption'],
  ) {}

  /** Serves `session/request_permission`. */
  async ask(params: unknown): Promise<JsonObject> {
    const { toolCall, options } = permissionRequest.parse(params);
    const key = `acp-${++this.#asked}`;
    const choice = deferred<boolean | null>();
    this.#open.set(key, choice.resolve);
    this.context.emit({ type: 'approval', key, title: this.titleOf(toolCall) });
    const allow = await choice.promise;
    this.#open.delete(key);
    this.context.emit({ type: 'approval_closed', key });
    // Option ids and their order differ between agents. With no option for this once, nothing is chosen.
    const option = allow === null ? undefined : (this.pickOption?.(options, allow) ?? optionFor(options, allow));
    return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
  }

  answer(key: string, allow: boolean): void {
    this.#open.get(key)?.(allow);
  }

  cancelAll(): void {
    for (const choose of this.#open.values()) choose(null);
  }
}

function optionFor(options: PermissionOption[], allow: boolean): PermissionOption | undefined {
  return options.find(({ kind }) => kind === (allow ? 'allow_once' : 'reject_once'));
}
